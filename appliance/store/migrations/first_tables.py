"""Captures, samples, their fields, and what the bench keeps."""

STATEMENTS = (
    # A file or frame as it arrived. One that turns out to have been half-written names the whole one in
    # replaced_by. A deleted one keeps its hashes, so that its file is not taken again.
    """create table captures (
        id integer primary key autoincrement,
        source text not null,
        path_key blob,
        sha256 text,
        image_file text,
        replaced_by integer references captures,
        deleted integer not null default 0
    )""",
    "create index captures_by_path on captures (path_key)",
    "create index captures_by_image_file on captures (image_file)",
    "create index captures_by_source on captures (source)",
    "create index captures_replaced on captures (replaced_by) where replaced_by is not null",
    "create index captures_to_erase on captures (image_file) where deleted and image_file is not null",
    # Each watched file as it was when last taken.
    """create table watched_files (
        path_key blob primary key,
        inode text not null,
        size integer not null,
        modified_ns integer not null,
        changed_ns integer not null,
        capture_id integer not null references captures
    )""",
    "create index watched_files_by_inode on watched_files (inode)",
    "create index watched_files_by_capture on watched_files (capture_id)",
    # `revision` grows with every change, to its fields too; `details_revision` is its value when a person last
    # changed the sample itself. `source_key` and `last_pictured_at` gather the files that name it.
    """create table samples (
        id integer primary key autoincrement,
        name text not null,
        culture text not null,
        operator text not null,
        assay text not null,
        counted_at text not null,
        signed_at text,
        signed_by text,
        search text not null,
        created_at text not null,
        revision integer not null default 0,
        details_revision integer not null default 0,
        side integer not null default 1,
        collects_until text,
        source_key text,
        last_pictured_at text,
        protocol text,
        objective text not null default 'null',
        method text not null,
        settings text not null,
        notes text not null
    )""",
    "create index samples_searched on samples (id, search, assay, operator, counted_at, signed_at)",
    "create index samples_by_culture on samples (iif(culture = '', name, culture), counted_at)",
    "create index samples_by_operator on samples (operator)",
    "create index samples_by_source_key on samples (source_key) where source_key is not null",
    "create index samples_collecting on samples (collects_until) where collects_until is not null",
    # What a sample's fields add up to now.
    "create table pools (sample_id integer primary key references samples on delete cascade, pool text not null)",
    # Only ever appended to.
    """create table sample_events (
        id integer primary key autoincrement,
        sample_id integer not null references samples on delete cascade,
        made_at text not null,
        made_by text not null,
        action text not null,
        detail text not null
    )""",
    "create index sample_events_by_sample on sample_events (sample_id)",
    # A page of a capture: a field. Its bulk lies in other tables, so that a search can read all of this one.
    """create table results (
        id integer primary key autoincrement,
        capture_id integer not null references captures,
        sample_id integer references samples,
        side integer not null,
        assay text not null,
        status text not null,
        taken_at text not null,
        search text not null,
        replaced integer not null default 0,
        found integer not null default 0,
        left_out integer not null default 0,
        pooled_anyway integer not null default 0,
        edited integer not null default 0,
        awaits_settings integer not null default 0,
        revision integer not null default 0
    )""",
    "create index results_by_capture on results (capture_id)",
    "create index results_by_sample on results (sample_id)",
    "create index results_listed on results (id) where not replaced",
    "create index results_awaiting_settings on results (assay) where awaits_settings",
    # Fields whose counted areas hold the same cells. Each pair is here both ways round.
    """create table overlaps (
        result_id integer not null references results on delete cascade,
        other_id integer not null references results on delete cascade,
        primary key (result_id, other_id)
    )""",
    "create index overlaps_by_other on overlaps (other_id)",
    # What the method saw, which never changes, and the pixel size that it was given.
    """create table findings (
        result_id integer primary key references results on delete cascade,
        pixels_sha256 text,
        thumbnail blob,
        findings text not null
    )""",
    # All that happened to a field, and its figures after each step. Only ever appended to.
    """create table field_events (
        id integer primary key autoincrement,
        result_id integer not null references results on delete cascade,
        made_at text not null,
        made_by text not null,
        action text not null,
        detail text not null,
        settings text not null,
        summary text not null
    )""",
    "create index field_events_by_result on field_events (result_id)",
    # The findings with the edits replayed, under the settings in force. Bulky columns come last.
    """create table reports (
        result_id integer primary key references results on delete cascade,
        summary text not null,
        listing text not null,
        review text not null,
        objects text not null
    )""",
    # The webhook's outbox. Once a message is delivered, its payload and `due_at` are cleared.
    """create table deliveries (
        id integer primary key autoincrement,
        sample_id integer not null references samples on delete cascade,
        event text not null,
        queued_at text not null,
        attempts integer not null default 0,
        due_at text,
        delivered_at text,
        problem text,
        payload text
    )""",
    "create index deliveries_by_sample on deliveries (sample_id)",
    "create index deliveries_waiting on deliveries (due_at) where due_at is not null",
    # Holds no name of a sample or a file.
    """create table deletions (
        id integer primary key autoincrement,
        made_at text not null,
        made_by text not null,
        sample_id integer,
        fields integer not null,
        images_kept integer not null
    )""",
    "create table protocols (id integer primary key autoincrement, name text not null unique, recipe text not null)",
    """create table objectives (
        id integer primary key autoincrement,
        name text not null unique,
        um_per_px real not null,
        origin text not null,
        made_at text not null
    )""",
    "create table cameras (name text primary key, settings text not null, flat_field blob)",
    # What people said about the bench. Only ever appended to; an assay's last answer holds.
    """create table answers (
        id integer primary key autoincrement,
        assay text not null,
        made_at text not null,
        made_by text not null,
        settings text not null
    )""",
)
