import java.io.*;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.IntStream;

/** Reads the name of a part of the standard library, uses it, and prints `done`. */
public class Library {
    static boolean works(String part) throws Exception {
        switch (part) {
            case "files":
                return new Scanner(new File("/dev/stdin")).next().equals(part)
                    && Files.readAllLines(Paths.get("/dev/stdin")).get(0).equals(part);
            case "channels":
                Pipe pipe = Pipe.open();
                pipe.sink().write(ByteBuffer.allocateDirect(1));
                Selector selector = Selector.open();
                pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
                return selector.select() == 1;
            case "map":
                return new FileInputStream(FileDescriptor.in).getChannel().map(FileChannel.MapMode.READ_ONLY, 0, 1).get() == 'm';
            case "threads":
                return IntStream.range(0, 9).parallel().sum() == CompletableFuture.supplyAsync(() -> 36).get();
            case "zones":
                return Instant.EPOCH.atZone(ZoneId.of("Europe/Berlin")).getHour() == 1 && LocalDate.now() != null;
            case "secrets":
                byte[] drawn = (UUID.randomUUID() + "" + new java.security.SecureRandom().nextInt()).getBytes();
                return java.security.MessageDigest.getInstance("SHA-256").digest(drawn).length == 32
                    && javax.crypto.Cipher.getInstance("AES") != null;
            case "memory":
                return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() > 0
                    && ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() > 0
                    && ManagementFactory.getRuntimeMXBean().getUptime() > 0
                    && ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors() > 0;
            case "text":
                java.util.logging.Logger.getGlobal().info(Currency.getInstance(Locale.GERMANY).toString());
                return String.format(Locale.GERMANY, "%.1f", 0.5).equals("0,5") && "水".getBytes("GBK").length == 2;
            case "data":
                new java.util.zip.GZIPOutputStream(new ByteArrayOutputStream()).close();
                return javax.xml.parsers.DocumentBuilderFactory.newInstance().newDocumentBuilder()
                    .parse(new ByteArrayInputStream("<a/>".getBytes())) != null;
            case "shapes":
                return new java.awt.Rectangle(2, 2).contains(new java.awt.Point(1, 1));
            default:
                return false;
        }
    }

    public static void main(String[] args) throws Exception {
        if (works(new Scanner(System.in).next())) System.out.println("done");
    }
}
