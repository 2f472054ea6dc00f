from tuum.cli import main

main()
