from eaves.cli import main

main()
