package levee.proxy.relay;

import levee.proxy.guard.Guard;
import levee.proxy.slice.Slicer;
import levee.proxy.slice.Transcoding;

/** What judges a statement, what runs it if it is not relayed as it is, and what follows writes. */
public record SqlHandlers(
    Guard guard,
    Transcoding transcoding,
    Slicer slicer,
    Changes changes,
    CoverRoutes coverRoutes) {}
