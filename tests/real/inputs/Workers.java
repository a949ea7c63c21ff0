import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.LongStream;

/** Sums in parallel, and tells how the JVM sized itself and where its threads are. */
public class Workers {
    public static void main(String[] arguments) throws Exception {
        System.out.println("sum " + LongStream.range(0, 1000000).parallel().sum());
        System.out.println("workers " + Runtime.getRuntime().availableProcessors());
        System.out.println(ManagementFactory.getGarbageCollectorMXBeans().get(0).getName());
        for (String line : Files.readAllLines(Path.of("/proc/thread-self/status")))
            if (line.startsWith("Cpus_allowed_list"))
                System.out.println("where " + line.split("\t")[1]);
        System.exit(3);
    }
}
