from cws.cli import main

raise SystemExit(main())
