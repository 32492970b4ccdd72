// Does what its input says. See more_languages.rs.
import java.io.File

@Volatile var count = 0L

fun main() {
    val (verb, path) = readln().split(" ")
    try {
        when (verb) {
            "read" -> File(path).readText()
            "write" -> File(path).writeText("x")
            "spawn" -> ProcessBuilder("/bin/true").start().waitFor()
            "thread" -> kotlin.concurrent.thread { count++ }.join()
            "crash" -> error("on purpose")
            "spin" -> while (count < 20_000_000_000) count++
            "grow" -> List(1024) { ByteArray(1 shl 20) { 1 } }
        }
        println("done")
    } catch (_: java.io.IOException) {
        println("blocked")
    }
}
