from conformance.cli import main

main(prog_name="wireproof")
