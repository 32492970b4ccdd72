import org.junit.platform.engine.*;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

class PourjudgeFramework {
    static void run(Class<?> tests, String method) {
        PostDiscoveryFilter only = test -> FilterResult.includedIf(test.getSource()
            .filter(source -> source instanceof MethodSource)
            .map(source -> (MethodSource) source)
            .filter(source -> source.getClassName().equals(tests.getName()))
            .filter(source -> source.getMethodName().equals(method))
            .isPresent());
        LauncherDiscoveryRequest request = LauncherDiscoveryRequestBuilder.request()
            .selectors(DiscoverySelectors.selectClass(tests))
            .filters(only)
            .build();
        LauncherFactory.create().execute(request, new TestExecutionListener() {
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                    PourjudgeUnit.errors.add(result.getThrowable().orElse(new AssertionError()));
                }
                PourjudgeUnit.hasPassed |= test.isTest() && result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
            }
        });
    }
}
