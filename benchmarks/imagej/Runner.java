import ij.IJ;
import ij.ImagePlus;
import ij.macro.Interpreter;
import ij.measure.ResultsTable;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Keeps one ImageJ warm. Each line in is a picture's path, a path for its mask or nothing, and the macro's settings,
 * with tabs between. Each line out is JSON: the macro's seconds, and a list for each of the COLUMNS.
 */
public class Runner {
    static final String[] COLUMNS = {"BX", "BY", "Width", "Height", "Area", "Circ."};

    public static void main(String[] arguments) throws Exception {
        String macro = Files.readString(Path.of(arguments[0]));
        IJ.redirectErrorMessages(true);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = requests.readLine()) != null; ) {
            String[] request = line.split("\t");
            ImagePlus picture = IJ.openImage(request[0]);
            ResultsTable.getResultsTable().reset();
            Interpreter interpreter = new Interpreter();
            interpreter.setIgnoreErrors(true); // else a dialog waits for a click

            long started = System.nanoTime();
            ImagePlus mask = interpreter.runBatchMacro(request[2] + "\n" + macro, picture);
            double seconds = (System.nanoTime() - started) / 1e9;

            if (interpreter.getErrorMessage() != null) {
                System.out.println(interpreter.getErrorMessage());
                break;
            }
            if (!request[1].isEmpty()) IJ.saveAsTiff(mask, request[1]);
            ResultsTable table = ResultsTable.getResultsTable();
            StringBuilder answer = new StringBuilder("[" + seconds);
            for (String column : COLUMNS) {
                answer.append(",").append(table.size() == 0 ? "[]" : Arrays.toString(table.getColumn(column)));
            }
            System.out.println(answer + "]");
        }
        System.exit(0);
    }
}
