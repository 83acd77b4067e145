package levee.testbed.standin;

import static levee.testbed.client.FrameSocket.HEAP;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import levee.protocol.pb.Riak;
import levee.protocol.wire.Frames;
import levee.protocol.wire.MessageCode;

/** Riak's key-value side, at its plainest: the last write wins, and bucket types are ignored. */
final class KeyValues {
  private record Key(ByteString bucket, ByteString key) {}

  private final Map<Key, Riak.Content> objects = new LinkedHashMap<>();
  private long generatedKeys;

  synchronized ByteBuf get(Riak.GetReq request) {
    Riak.GetResp.Builder reply = Riak.GetResp.newBuilder();
    Riak.Content content = objects.get(new Key(request.getBucket(), request.getKey()));
    if (content != null) {
      reply.addContent(content).setVclock(ByteString.copyFromUtf8("simulated"));
    }
    return Frames.protobuf(HEAP, MessageCode.GET_REPLY, reply.build());
  }

  synchronized ByteBuf put(Riak.PutReq request) {
    Riak.PutResp.Builder reply = Riak.PutResp.newBuilder();
    if (!request.hasKey()) {
      reply.setKey(ByteString.copyFromUtf8("generated-" + ++generatedKeys));
    }
    ByteString key = request.hasKey() ? request.getKey() : reply.getKey();
    objects.put(new Key(request.getBucket(), key), request.getContent());
    if (request.getReturnBody()) {
      reply.addContent(request.getContent());
    }
    return Frames.protobuf(HEAP, MessageCode.PUT_REPLY, reply.build());
  }

  synchronized ByteBuf delete(Riak.DelReq request) {
    objects.remove(new Key(request.getBucket(), request.getKey()));
    return Frames.empty(HEAP, MessageCode.DELETE_REPLY);
  }

  synchronized Optional<ByteString> value(String bucket, String key) {
    return Optional.ofNullable(objects.get(key(bucket, key))).map(Riak.Content::getValue);
  }

  synchronized void store(String bucket, String key, ByteString value) {
    objects.put(key(bucket, key), Riak.Content.newBuilder().setValue(value).build());
  }

  synchronized void remove(String bucket, String key) {
    objects.remove(key(bucket, key));
  }

  private static Key key(String bucket, String key) {
    return new Key(ByteString.copyFromUtf8(bucket), ByteString.copyFromUtf8(key));
  }

  synchronized List<ByteBuf> listKeys(Riak.ListKeysReq request) {
    var frames = new ArrayList<ByteBuf>();
    for (Key key : objects.keySet()) {
      if (key.bucket().equals(request.getBucket())) {
        frames.add(frame(Riak.ListKeysResp.newBuilder().addKeys(key.key())));
      }
    }
    frames.add(frame(Riak.ListKeysResp.newBuilder().setDone(true)));
    return frames;
  }

  private static ByteBuf frame(Riak.ListKeysResp.Builder keys) {
    return Frames.protobuf(HEAP, MessageCode.LIST_KEYS_REPLY, keys.build());
  }
}
