package levee.proxy.query;

import com.google.protobuf.ByteString;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * Who asked what.
 *
 * @param sql null unless the request is a statement. The console shows it, and the log never does
 */
public record Origin(InetAddress client, @Nullable ByteString sql) {}
