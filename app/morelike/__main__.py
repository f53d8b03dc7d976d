from morelike.cli import main

main()
