// Breadth-first search over what the two pots hold.
import java.util.ArrayDeque;
import java.util.Scanner;

public class Pots {
    static final String[] NAMES = {"FILL(1)", "FILL(2)", "DROP(1)", "DROP(2)", "POUR(1,2)", "POUR(2,1)"};

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int a = in.nextInt(), b = in.nextInt(), c = in.nextInt();
        String[][] paths = new String[a + 1][b + 1];
        ArrayDeque<int[]> queue = new ArrayDeque<>();
        paths[0][0] = "";
        queue.add(new int[] {0, 0, 0});
        while (!queue.isEmpty()) {
            int[] node = queue.poll();
            int x = node[0], y = node[1], depth = node[2];
            if (x == c || y == c) {
                System.out.println(depth);
                System.out.print(paths[x][y]);
                return;
            }
            int right = Math.min(x, b - y), left = Math.min(y, a - x);
            int[][] next = {{a, y}, {x, b}, {0, y}, {x, 0}, {x - right, y + right}, {x + left, y - left}};
            for (int step = 0; step < 6; step++) {
                int u = next[step][0], v = next[step][1];
                if (paths[u][v] != null) continue;
                paths[u][v] = paths[x][y].concat(NAMES[step]).concat("\n");
                queue.add(new int[] {u, v, depth + 1});
            }
        }
        System.out.println("impossible");
    }
}
