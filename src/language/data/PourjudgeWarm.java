import java.io.*;
import java.lang.reflect.*;
import java.math.*;
import java.util.*;
import java.util.stream.*;
import javax.tools.*;

/**
 * Starts Java programs warm: PourjudgeWarm FORK_SERVER. Each fork is sent a class and its arguments.
 *
 * With a source file to practise on as a second argument, each fork is sent the arguments of javac.
 */
public class PourjudgeWarm {
    /** The exit code that has the judge start the run cold. */
    private static final int FAILED = 125;
    private static final int PRACTICE_BUILDS = 4;

    private static native void fork();

    /** The next byte of this run's command line, or -1 at its end. */
    private static native int nextByte();

    public static void main(String[] setup) throws Throwable {
        if (setup.length > 1) compile(setup[0], setup[1]);
        // Going the way of a run once loads all that it takes.
        start(new String[] {PourjudgeTour.class.getName()});
        start(serve(setup[0]));
    }

    private static void compile(String library, String practice) throws IOException {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        for (int n = 0; n < PRACTICE_BUILDS; n++) {
            javac.run(null, null, null, "-encoding", "UTF-8", "-proc:none", "-XDstringConcat=inline", "-cp", ".", "-d", ".", practice);
        }
        System.gc();
        int code = javac.run(null, null, null, serve(library));
        System.out.flush();
        Runtime.getRuntime().halt(code);
    }

    /** Returns in each run, with its command line. */
    private static String[] serve(String library) throws IOException {
        List<String> words = new ArrayList<>();
        ByteArrayOutputStream word = new ByteArrayOutputStream();
        word.toString("UTF-8");
        System.load(library);
        fork();
        for (int next; (next = nextByte()) >= 0;) {
            if (next == 0) {
                words.add(word.toString("UTF-8"));
                word.reset();
            } else {
                word.write(next);
            }
        }
        return words.toArray(new String[0]);
    }

    private static void start(String[] words) throws Throwable {
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        Method main = null;
        try {
            main = Class.forName(words[0], false, loader).getMethod("main", String[].class);
            main.setAccessible(true);
        } catch (Throwable unusual) {
            // Only the launcher knows the other kinds of `main`, and its words for a missing one.
        }
        if (main == null || !Modifier.isStatic(main.getModifiers()) || main.getReturnType() != void.class) {
            Runtime.getRuntime().halt(FAILED);
        }
        try {
            Class.forName(words[0], true, loader);
            main.invoke(null, (Object) Arrays.copyOfRange(words, 1, words.length));
        } catch (InvocationTargetException wrapper) {
            throw withoutOwnFrames(wrapper.getCause());
        } catch (Error inInitializer) {
            throw withoutOwnFrames(inInitializer);
        }
    }

    private static Throwable withoutOwnFrames(Throwable error) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<Throwable, Boolean>());
        for (Throwable cause = error; cause != null && seen.add(cause); cause = cause.getCause()) {
            StackTraceElement[] frames = cause.getStackTrace();
            int kept = frames.length;
            if (kept == 0 || !frames[kept - 1].getClassName().equals("PourjudgeWarm")) continue;
            while (kept > 0 && isOwn(frames[kept - 1].getClassName())) kept--;
            cause.setStackTrace(Arrays.copyOf(frames, kept));
        }
        return error;
    }

    private static boolean isOwn(String name) {
        return name.equals("PourjudgeWarm") || name.equals("java.lang.Class") || name.contains(".reflect.");
    }
}

/** Uses what a typical submission does, so that its classes are loaded. */
class PourjudgeTour {
    public static void main(String[] args) throws IOException {
        InputStream input = new ByteArrayInputStream("1 2 3.5 word\n4 5\n".getBytes());
        Scanner in = new Scanner(input);
        PrintWriter out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out)));
        out.printf("%d %d %.2f %s%s%n", in.nextInt(), in.nextLong(), in.nextDouble(), in.next(), in.nextLine());
        out.println(in.hasNextInt() + " " + Arrays.toString(in.nextLine().trim().split("\\s+")));
        BufferedReader reader = new BufferedReader(new InputStreamReader(input));
        out.println(reader.readLine() + new StringTokenizer("1").nextToken() + new StreamTokenizer(reader).nextToken());
        List<Integer> list = new ArrayList<>(Arrays.asList(3, 1, 2));
        list.sort(Comparator.comparingInt(n -> -n));
        Collections.reverse(list);
        out.println(Arrays.asList(new LinkedList<>(list), new ArrayDeque<>(list), new PriorityQueue<>(list),
            new TreeSet<>(list), new HashSet<>(list), new Stack<>(), new LinkedHashMap<>(), new BitSet()));
        out.println(list.stream().map(String::valueOf).collect(Collectors.joining(" ")));
        out.println(Arrays.stream("1 2".split(" ")).mapToInt(Integer::parseInt).sorted().toArray().length);
        out.println(new BigDecimal(BigInteger.TEN.pow(new Random().nextInt(9))));
        out.flush();
        System.out.println(1);
    }
}
