from udshape.cli import main

main()
