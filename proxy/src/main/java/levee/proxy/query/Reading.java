package levee.proxy.query;

import levee.protocol.schema.RiakVersion;
import levee.protocol.sql.StatementForm;

/** A statement as one version reads it. Only nodes of that version may be sent it. */
record Reading(RiakVersion version, StatementForm form, ReadStatement statement) {}
