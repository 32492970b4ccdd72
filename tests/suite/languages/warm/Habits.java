import java.io.*;
import java.nio.charset.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
import java.util.stream.*;

/** Says whether it was forked, and then does what its input names. It builds on JDK 8. */
public class Habits {
    static int runs;
    static volatile boolean flag;
    static Object kept;

    enum Colour { RED, GREEN, BLUE, BLACK, WHITE, PINK }

    static class Broken {
        static int value = 1 / (runs - runs);
    }

    static int depth(int n) {
        return n == 0 ? 0 : depth(n - 1) + 1;
    }

    static void nap(int milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException error) {
            throw new IllegalStateException(error);
        }
    }

    public static void main(String[] args) throws Exception {
        PrintStream out = System.out;
        out.println(ClassLoader.getSystemResource("PourjudgeTour.class") == null ? "cold" : "warm");
        switch (new BufferedReader(new InputStreamReader(System.in)).readLine()) {
            case "state":
                out.println(runs++ + " " + System.getProperty("seen") + " " + Arrays.toString(args));
                System.setProperty("seen", "yes");
                break;
            case "exit": System.exit(0); break;
            case "exit_3": System.exit(3); break;
            case "halt": Runtime.getRuntime().halt(0); break;
            case "unflushed": new PrintWriter(out).print("lost"); break;
            case "one_byte": out.write('x'); break;
            case "closed": out.close(); out.println("lost"); break;
            case "descriptor": new FileOutputStream(FileDescriptor.out).write("raw".getBytes()); break;
            case "hook": Runtime.getRuntime().addShutdownHook(new Thread(() -> out.println("last"))); break;
            case "late_thread": new Thread(() -> { nap(20); out.println("late"); }).start(); break;
            case "daemon": {
                Thread daemon = new Thread(() -> nap(99000));
                daemon.setDaemon(true);
                daemon.start();
                break;
            }
            case "joins_main": {
                Thread main = Thread.currentThread();
                new Thread(() -> {
                    while (main.isAlive()) nap(1);
                    out.println("after " + main.getName() + " in " + Thread.currentThread().getName());
                }).start();
                break;
            }
            case "big_stack": new Thread(null, () -> out.println(depth(300000)), "deep", 1 << 26).start(); break;
            case "deep": out.println(depth(200000)); break;
            case "crash_in_thread": new Thread(() -> out.println(1 / (runs - runs))).start(); break;
            case "crash": throw new IllegalStateException("outer", new IOException("inner"));
            case "crash_in_initializer": out.println(Broken.value); break;
            case "crash_on_null": out.println(kept.hashCode()); break;
            case "handler":
                Thread.setDefaultUncaughtExceptionHandler((thread, error) -> out.println(thread.getName() + error));
                throw new IOException("handled");
            case "garbage":
                for (int n = 0; n < 400; n++) kept = new byte[1 << 20];
                System.gc();
                break;
            case "compiled_loop": {
                new Thread(() -> { nap(50); System.gc(); flag = true; }).start();
                while (!flag) runs++;
                break;
            }
            case "pool": {
                ExecutorService pool = Executors.newFixedThreadPool(3);
                out.println(pool.submit(() -> Thread.currentThread().getName()).get());
                pool.shutdown();
                out.println(IntStream.range(0, 100000).parallel().asLongStream().sum());
                out.println(CompletableFuture.supplyAsync(() -> 7).get());
                break;
            }
            case "timed_wait": {
                ReentrantLock lock = new ReentrantLock();
                lock.lock();
                out.println(lock.newCondition().await(5, TimeUnit.MILLISECONDS));
                Thread.currentThread().interrupt();
                out.println(Thread.interrupted());
                break;
            }
            case "text":
                out.printf("é€ %,.2f %s %s %s%n", 1234.5, Charset.defaultCharset(), Locale.getDefault(), TimeZone.getDefault().getID());
                break;
            case "environment":
                out.println(System.getenv("ONLINE_JUDGE") + System.getProperty("ONLINE_JUDGE") + Runtime.getRuntime().availableProcessors());
                break;
            case "rest_of_input": out.println(System.in.available() + " " + System.in.read()); break;
            case "starts_a_process":
                try {
                    new ProcessBuilder("true").start();
                } catch (IOException refused) {
                    out.println("refused");
                }
                break;
            case "writes_a_file": out.println(new File("made").mkdir()); break;
            case "endless": while (!flag) runs++; break;
            case "cold_flood":
                for (int n = 0; n < 70; n++) System.err.write(new byte[1 << 20]);
                break;
            case "cold_exit_125": System.exit(125); break;
            case "cold_full_heap": {
                List<long[]> all = new ArrayList<>();
                for (int n = 0; n < 1000; n++) all.add(new long[1 << 17]);
                break;
            }
            default: throw new AssertionError();
        }
    }
}
