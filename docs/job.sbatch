#!/bin/sh
# Runs a program on Slurm: one task is the master, and all others are its slaves.
#
#   sbatch --ntasks=129 job.sbatch ./prog_master ARGS
#
#SBATCH --job-name=specc
#SBATCH --ntasks=9
#SBATCH --time=01:00:00

export SPECC_RANKS=shared
# For MPICH and the libraries that derive from it, say --mpi=pmi2.
exec srun --mpi=pmix "$@"
