// Does what its input says. See more_languages.rs.
using System;
using System.IO;
using System.Linq;
using System.Threading;

class Act {
    static long count;

    static void Main() {
        var words = Console.ReadLine().Split();
        try {
            switch (words[0]) {
                case "read": File.ReadAllText(words[1]); break;
                case "write": File.WriteAllText(words[1], "x"); break;
                case "spawn": System.Diagnostics.Process.Start("/bin/true").WaitForExit(); break;
                case "thread": var thread = new Thread(() => count++); thread.Start(); thread.Join(); break;
                case "crash": throw new InvalidOperationException("on purpose");
                case "spin": while (Interlocked.Increment(ref count) < 20000000000) {} break;
                case "grow": Enumerable.Range(0, 512).Select(_ => new string('x', 1 << 20)).ToList(); break;
            }
            Console.WriteLine("done");
        } catch (Exception error) when (words[0] != "crash" && !(error is OutOfMemoryException)) {
            Console.WriteLine("blocked");
        }
    }
}
