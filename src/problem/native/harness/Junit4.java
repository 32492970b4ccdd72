import org.junit.runner.*;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.*;

class PourjudgeFramework {
    static void run(Class<?> tests, final String method) {
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            boolean isSkipped;

            public void testStarted(Description test) { isSkipped = false; }
            public void testAssumptionFailure(Failure failure) { isSkipped = true; }
            public void testFailure(Failure failure) { PourjudgeUnit.errors.add(failure.getException()); }
            public void testFinished(Description test) { PourjudgeUnit.hasPassed |= !isSkipped; }
        });
        core.run(Request.aClass(tests).filterWith(new Filter() {
            public String describe() { return method; }

            public boolean shouldRun(Description test) {
                String name = test.getMethodName();
                return name == null || name.equals(method) || name.startsWith(method + "[");
            }
        }));
    }
}
