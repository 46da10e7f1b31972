import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.functions.sink.SinkFunction;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkFunctionProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.types.RowKind;

/** The connector `counter`: Flink's `blackhole`, but that it counts row changes. */
@SuppressWarnings("deprecation")
public class CountingSink
    implements DynamicTableSinkFactory, DynamicTableSink, SinkFunction<RowData> {
  @Override
  public void invoke(RowData row, SinkFunction.Context context) {
    if (row.getRowKind() != RowKind.UPDATE_BEFORE) {
      Trial.count(1);
    }
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return requested;
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
    return SinkFunctionProvider.of(this);
  }

  @Override
  public DynamicTableSink createDynamicTableSink(DynamicTableSinkFactory.Context context) {
    return this;
  }

  @Override
  public DynamicTableSink copy() {
    return this;
  }

  @Override
  public String factoryIdentifier() {
    return "counter";
  }

  @Override
  public String asSummaryString() {
    return factoryIdentifier();
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }
}
