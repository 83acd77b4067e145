package levee.testbed.e2e;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.api.commands.timeseries.CreateTable;
import com.basho.riak.client.api.commands.timeseries.Delete;
import com.basho.riak.client.api.commands.timeseries.Fetch;
import com.basho.riak.client.api.commands.timeseries.ListKeys;
import com.basho.riak.client.api.commands.timeseries.Query;
import com.basho.riak.client.api.commands.timeseries.Store;
import com.basho.riak.client.core.netty.RiakResponseException;
import com.basho.riak.client.core.query.timeseries.Cell;
import com.basho.riak.client.core.query.timeseries.ColumnDescription.ColumnType;
import com.basho.riak.client.core.query.timeseries.FullColumnDescription;
import com.basho.riak.client.core.query.timeseries.QueryResult;
import com.basho.riak.client.core.query.timeseries.Row;
import com.basho.riak.client.core.query.timeseries.TableDefinition;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * An application of Basho's Java client that knows nothing of Levee. It runs in a JVM of its own,
 * with the client's own Netty. Arguments: host, port, a table to create, and queries to send.
 */
public final class StockJavaClient {
  private StockJavaClient() {}

  public static void main(String[] args) throws Exception {
    RiakClient client = RiakClient.newClient(Integer.parseInt(args[1]), args[0]);
    try {
      writeAndRead(client, args[2]);
      for (String sql : List.of(args).subList(3, args.length)) {
        query(client, sql);
      }
    } finally {
      client.shutdown().get(1, TimeUnit.MINUTES);
    }
  }

  private static void writeAndRead(RiakClient client, String table) throws Exception {
    var columns =
        List.of(
            new FullColumnDescription("station", ColumnType.VARCHAR, false, 1, 1),
            new FullColumnDescription("time", ColumnType.TIMESTAMP, false, 2, 2),
            new FullColumnDescription("level", ColumnType.DOUBLE, true));
    client.execute(
        new CreateTable.Builder(new TableDefinition(table, columns))
            .withQuantum(1, TimeUnit.DAYS)
            .build());
    client.execute(
        new Store.Builder(table).withRow(row(1000, 1.5)).withRow(row(2000, 2.5)).build());
    List<Cell> key = List.of(new Cell("weir"), Cell.newTimestamp(1000));
    print("fetched", client.execute(new Fetch.Builder(table, key).build()));
    System.out.println(
        "> keys " + client.execute(new ListKeys.Builder(table).build()).getRowsCount());
    client.execute(new Delete.Builder(table, key).build());
    query(
        client, "SELECT * FROM " + table + " WHERE station = 'weir' AND time > 0 AND time < 9000");
  }

  private static Row row(long timeMs, double level) {
    return new Row(new Cell("weir"), Cell.newTimestamp(timeMs), new Cell(level));
  }

  private static void query(RiakClient client, String sql) throws InterruptedException {
    try {
      print("rows", client.execute(new Query.Builder(sql).build()));
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof RiakResponseException error)) {
        throw new IllegalStateException(e);
      }
      System.out.println("> error " + error.getCode() + " " + error.getMessage());
    }
  }

  private static void print(String label, QueryResult result) {
    List<Cell> first = result.iterator().next().getCellsCopy();
    System.out.println(
        String.join(
            " ",
            ">",
            label,
            Integer.toString(result.getRowsCount()),
            first.get(0).getVarcharAsUTF8String(),
            Long.toString(first.get(1).getTimestamp()),
            Double.toString(first.get(2).getDouble())));
  }
}
