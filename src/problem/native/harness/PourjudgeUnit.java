import java.io.*;
import java.util.*;

/** Runs the JUnit test `Class#method` that is on standard input, and prints how it went. */
public class PourjudgeUnit {
    /** What the framework has reported. A method may have several cases. */
    static final List<Throwable> errors = Collections.synchronizedList(new ArrayList<Throwable>());
    static volatile boolean hasPassed;

    public static void main(String[] args) throws Exception {
        String[] test = new BufferedReader(new InputStreamReader(System.in, "UTF-8")).readLine().split("#");
        PrintStream result = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8");
        // What the submission prints is not judged, and is shown with its standard error.
        System.setOut(System.err);
        ClassLoader loader = PourjudgeUnit.class.getClassLoader();
        // As under Maven and Gradle. A test's `assert` would otherwise never fail.
        loader.setDefaultAssertionStatus(true);
        PourjudgeFramework.run(Class.forName(test[0], false, loader), test[1]);
        Throwable error = errors.isEmpty() ? null : errors.get(0);
        if (error == null) {
            result.print(hasPassed ? "passed" : "failed\nThe test was skipped, or did not run.");
        } else if (error instanceof AssertionError) {
            result.print("failed\n" + Objects.toString(error.getMessage(), ""));
        } else {
            crash(error, test[0]);
        }
        // A thread that is still running has no say in the result.
        Runtime.getRuntime().halt(0);
    }

    /** Ends as an uncaught exception does, without the frames of the framework. */
    static void crash(Throwable error, String test) {
        StackTraceElement[] frames = error.getStackTrace();
        int kept = frames.length;
        while (kept > 0 && !frames[kept - 1].getClassName().startsWith(test)) kept--;
        error.setStackTrace(Arrays.copyOf(frames, Math.min(kept > 0 ? kept : frames.length, 20)));
        System.err.print("Exception in thread \"main\" ");
        error.printStackTrace();
        Runtime.getRuntime().halt(1);
    }
}
