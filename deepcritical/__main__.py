from deepcritical.cli import main

raise SystemExit(main())
