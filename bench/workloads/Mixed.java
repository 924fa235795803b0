// Keeps the JVM itself busy: collecting garbage, loading classes and compiling. Usage: java Mixed.java SECONDS
import java.util.ArrayList;
import java.util.TreeMap;

public class Mixed {
    public static void main(String[] arguments) {
        long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000_000L;
        var kept = new ArrayList<TreeMap<String, Integer>>();
        while (System.nanoTime() < end) {
            var counts = new TreeMap<String, Integer>();
            for (int i = 0; i < 20_000; i++)
                counts.merge(String.format("%x", i * 31 % 7919), 1, Integer::sum);
            kept.add(counts);
            if (kept.size() > 50)
                kept.remove(0);
        }
    }
}
