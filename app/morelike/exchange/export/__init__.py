"""Lists that go out: as tables, ZIPs, class folders, or keywords and stars for photo editors."""
