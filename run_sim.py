"""Runs funnelsim from a checkout: python run_sim.py --help"""

from simulator.cli.main import main

if __name__ == "__main__":
    main()
