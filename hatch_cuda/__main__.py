from hatch_cuda.cli import main

raise SystemExit(main())
