// Always pours the same way, and takes the shorter of the two ways.
import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;

public class Main {
    static List<String> pour(int source, int sink, int c, String fill, String empty, String pour) {
        List<String> steps = new ArrayList<>();
        for (int x = 0, y = 0; x != c && y != c; ) {
            if (x == 0) {
                x = source;
                steps.add(fill);
            } else if (y == sink) {
                y = 0;
                steps.add(empty);
            } else {
                int moved = Math.min(x, sink - y);
                x -= moved;
                y += moved;
                steps.add(pour);
            }
        }
        steps.add("success");
        return steps;
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        while (in.hasNextInt()) {
            int a = in.nextInt(), b = in.nextInt(), c = in.nextInt();
            List<String> forth = pour(a, b, c, "fill A", "empty B", "pour A B");
            List<String> back = pour(b, a, c, "fill B", "empty A", "pour B A");
            System.out.println(String.join("\n", forth.size() < back.size() ? forth : back));
        }
    }
}
