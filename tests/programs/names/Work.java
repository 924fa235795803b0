import java.lang.management.ManagementFactory;

/** The known stack main > top > mid > leaf, once all of it is compiled. */
public class Work {
    static long leaf(int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) sum += i % 7;
        return sum;
    }

    static long mid(int n) { return leaf(n) + 1; }

    static long top(int n) { return mid(n) + 1; }

    public static void main(String[] arguments) {
        var threads = ManagementFactory.getThreadMXBean();
        for (long end = threads.getCurrentThreadCpuTime() + 200_000_000; threads.getCurrentThreadCpuTime() < end;)
            top(300000);
    }
}
