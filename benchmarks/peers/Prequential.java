import com.yahoo.labs.samoa.instances.Attribute;
import com.yahoo.labs.samoa.instances.DenseInstance;
import com.yahoo.labs.samoa.instances.Instance;
import com.yahoo.labs.samoa.instances.Instances;
import com.yahoo.labs.samoa.instances.InstancesHeader;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import moa.classifiers.Classifier;
import moa.core.Utils;
import moa.options.ClassOption;

/**
 * Test-then-train passes of one MOA learner, named by the argument, over rows held in memory.
 *
 * <p>Standard input gives the numbers of rows, features and classes, and of each feature's
 * categories (0 for a number), as ints; then each row's features and class as doubles. The answer is
 * a line with the number of rows. Every further byte asks for a pass with a new model, and is
 * answered with the number of rows predicted correctly. After a 'p' that line goes on with the
 * probability that each row's class was given.
 */
public class Prequential {
    public static void main(String[] args) throws Exception {
        var input = new DataInputStream(new BufferedInputStream(System.in));
        var rows = new Instance[input.readInt()];
        var header = header(input, input.readInt(), input.readInt());
        for (int i = 0; i < rows.length; i++) {
            rows[i] = readRow(input, header);
        }
        System.out.println(rows.length);
        for (int request; (request = input.read()) != -1; ) {
            var model = (Classifier) ClassOption.cliStringToObject(args[0], Classifier.class, null);
            model.setModelContext(header);
            model.prepareForUse();
            model.setModelContext(header);  // SAMkNN forgets it in preparing
            var chances = new double[request == 'p' ? rows.length : 0];
            var answer = new StringBuilder().append(countCorrect(model, rows, chances));
            for (double chance : chances) {
                answer.append(' ').append(chance);
            }
            System.out.println(answer);
        }
    }

    static int countCorrect(Classifier model, Instance[] rows, double[] chances) {
        int correct = 0;
        for (int i = 0; i < rows.length; i++) {
            double[] votes = model.getVotesForInstance(rows[i]);
            int label = (int) rows[i].classValue();
            if (Utils.maxIndex(votes) == label) {
                correct++;
            }
            if (i < chances.length && label < votes.length) {
                chances[i] = votes[label] / Utils.sum(votes);
            }
            model.trainOnInstance(rows[i]);
        }
        return correct;
    }

    static Attribute nominal(String name, int size) {
        return new Attribute(name, List.of(
            IntStream.range(0, size).mapToObj(Integer::toString).toArray(String[]::new)));
    }

    static InstancesHeader header(DataInputStream input, int nFeatures, int nClasses)
            throws IOException {
        List<Attribute> columns = new ArrayList<>();
        for (int j = 0; j < nFeatures; j++) {
            int size = input.readInt();
            columns.add(size == 0 ? new Attribute("x" + j) : nominal("x" + j, size));
        }
        columns.add(nominal("y", nClasses));
        var table = new Instances("stream", columns, 0);
        table.setClassIndex(nFeatures);
        return new InstancesHeader(table);
    }

    static Instance readRow(DataInputStream input, InstancesHeader header) throws IOException {
        var values = new double[header.numAttributes()];
        for (int j = 0; j < values.length; j++) {
            values[j] = input.readDouble();
        }
        var row = new DenseInstance(1, values);
        row.setDataset(header);
        return row;
    }
}
