"""What the tests of parallel jobs share."""

WHOLE_JOB = {"host": "", "rank": ""}

# Open MPI asks twice before it runs as root. All MPIs are kept to this machine's own memory.
ENV = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
       "OMPI_MCA_rmaps_base_oversubscribe": 1, "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader",
       "OMPI_MCA_oob_tcp_if_include": "lo", "UCX_TLS": "self,posix", "UCX_LOG_LEVEL": "error",
       "HWLOC_PLUGINS_PATH": "", "OMP_WAIT_POLICY": "passive",
       "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
       "I_MPI_FABRICS": "shm", "FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo"}


def masks(outcome):
    """{(rank, thread): [cpu, ...]} from the output of the program hybrid."""
    lines = [[int(word) for word in line.split()] for line in outcome.stdout.splitlines()]
    return {(rank, thread): cpus for rank, thread, *cpus in lines}
