package levee.proxy.config;

import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** An address, or a block of them such as {@code 10.1.0.0/16}. */
public final class Network {
  private final String text;
  private final IpSubnetFilterRule block;
  private final int addressBytes;

  private Network(String text, InetAddress address, int prefixBits) {
    this.text = text;
    this.block = new IpSubnetFilterRule(address, prefixBits, IpFilterRuleType.ACCEPT);
    this.addressBytes = address.getAddress().length;
  }

  public static Network parse(String text) {
    String[] parts = text.split("/", 2);
    InetAddress address = address(parts[0]);
    if (parts.length == 2 && !parts[1].matches("\\d{1,3}")) {
      throw new IllegalArgumentException("write a block as an address and bits: 10.1.0.0/16");
    }
    int bits = parts.length == 2 ? Integer.parseInt(parts[1]) : address.getAddress().length * 8;
    return new Network(text, address, bits);
  }

  /** Reads an IP address. No name is looked up. */
  public static InetAddress address(String text) {
    InetAddress address = NetUtil.createInetAddressFromIpAddressString(text);
    if (address == null) {
      throw new IllegalArgumentException("write an IP address, such as 10.1.0.7");
    }
    return address;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Network that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  public boolean contains(InetAddress address) {
    return address.getAddress().length == addressBytes
        && block.matches(new InetSocketAddress(address, 0));
  }

  @Override
  public String toString() {
    return text;
  }
}
