/**
 * Riak TS's SQL, read as Riak 1.5.2 reads it, oddities included. {@link
 * levee.protocol.sql.SqlParser} turns bytes into a statement, {@link levee.protocol.sql.ScanReader}
 * works out what a SELECT scans, {@link levee.protocol.sql.WriteReader} what an INSERT or DELETE
 * touches, and {@link levee.protocol.sql.SqlWriter} writes Levee's own queries. Depends only on
 * {@code schema}.
 */
@NullMarked
package levee.protocol.sql;

import org.jspecify.annotations.NullMarked;
