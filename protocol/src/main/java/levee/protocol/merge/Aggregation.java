package levee.protocol.merge;

import java.util.List;
import levee.protocol.sql.Expr;
import levee.protocol.ttb.Term;

/** How the rows of one group become the client's row. All rows start with the group's columns. */
interface Aggregation {
  /** Of the rows that arrive. */
  List<Expr> columns();

  /** The table's rows that an arriving row stands for. */
  long rowsMatched(List<Term> row);

  /** What is held of a group after its first row. */
  List<Term> start(List<Term> row);

  List<Term> fold(List<Term> held, List<Term> row);

  List<Term> answer(List<Term> held);
}
