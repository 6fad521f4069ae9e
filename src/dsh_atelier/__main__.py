from dsh_atelier.cli import main

main()
