package levee.proxy.fuzz;

import levee.protocol.wire.MessageCode;

/** Takes the body of a TTB frame. */
public final class TtbTarget {
  private TtbTarget() {}

  public static void fuzzerTestOneInput(byte[] input) {
    Messages.read(MessageCode.TTB, input, 0);
  }
}
