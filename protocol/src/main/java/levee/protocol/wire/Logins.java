package levee.protocol.wire;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.UnpooledByteBufAllocator;
import levee.protocol.pb.Connection;

/** The request with which a client gives its user name and password, inside TLS. */
public final class Logins {
  public static final int CODE = 253;

  private Logins() {}

  public static byte[] frame(ByteString user, String password) {
    var login =
        Connection.AuthReq.newBuilder()
            .setUser(user)
            .setPassword(ByteString.copyFromUtf8(password));
    ByteBuf frame = Frames.protobuf(UnpooledByteBufAllocator.DEFAULT, CODE, login.build());
    try {
      return ByteBufUtil.getBytes(frame);
    } finally {
      frame.release();
    }
  }

  /**
   * The user that Riak reads in a login: of several, the last.
   *
   * @throws MalformedFrameException if it names none
   */
  public static ByteString user(ByteBuf frame) {
    ByteString user = null;
    for (FieldReader fields = Frames.fields(frame); fields.next(); ) {
      if (fields.is(Connection.AuthReq.USER_FIELD_NUMBER)) {
        user = fields.bytes();
      }
    }
    if (user == null) {
      throw new MalformedFrameException("the login names no user");
    }
    return user;
  }
}
