package levee.proxy.door.pb;

import levee.proxy.execute.Slicer;
import levee.proxy.execute.Transcoding;
import levee.proxy.query.Guard;

/** What judges a statement, what runs it if it is not relayed as it is, and what follows writes. */
public record SqlHandlers(
    Guard guard,
    Transcoding transcoding,
    Slicer slicer,
    Changes changes,
    CoverRoutes coverRoutes) {}
