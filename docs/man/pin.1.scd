pin(1)

# NAME

pin - run a program with each thread on a CPU of its own

# SYNOPSIS

*pin* [_OPTION_]... _PROGRAM_ [_ARGUMENT_]...

*pin* *--pid* _PID_ [*-c* _EXPR_] [*--audit*]

*pin* *-p* [*-c* _EXPR_]

# DESCRIPTION

*pin* starts every process of _PROGRAM_ on the whole CPU list. A main thread
narrows to the first CPU when it creates a thread. OpenMP threads take the CPUs
by thread number, and other threads the next free one in order of creation. The
helper threads of MPI and GPU runtimes take none. More threads than CPUs wrap
round, with a warning. A mask that the program sets for itself stands.

Java, Go, Node and .NET, and 32-bit programs, are confined to the list with a
note. Libraries and interpreters that ask for their mask are shown the whole
list, so that they size their pools by it. The own code of an OpenMP or MPI
program sees the truth; if it sizes a pool by that, use *--set-only*.

Arguments, streams, descriptors, limits and signals are the program's own.
Static programs, and all programs under *--audit*, are followed with *ptrace*(2).

# EXPRESSIONS

A plain list such as 0,2,4-7 means the system's CPU numbers. The domains are N
(node), S (socket), D (die), C (last-level cache), M (NUMA node), K (kind of
core) and G (near a GPU).

*S1*
	The whole domain, with the threads of a core side by side.

*S1:0-3*
	Its first four CPUs, counting one thread of each core first.

*S1:cores*
	One thread on each of its cores, which leaves out the SMT siblings.

*E:N:8:1:2*
	Eight CPUs of N: take one, move on by two.

*M:scatter:8*, *S:balanced:8*, *S:cbalanced:8*
	Eight CPUs dealt over the domains of a kind: in turn, in blocks, or in blocks
	with cores first.

*S0:0-1@S1:0-1*
	One list after the other.

# OPTIONS

*-c*, *--cpus* _EXPR_; *-C*, *--pin* _EXPR_
	The CPUs, in the order that threads take them. The default is N.

*-p*, *--print*
	List the domains, or the CPUs of *-c*, and run nothing.

*-d*, *--delimiter* _TEXT_
	What *-p* puts between CPUs, in place of a comma.

*--set-only*
	Keep the program on the CPUs, but let its threads move among them. The
	environment stays as it is.

*--per-thread*
	Pin each thread even of Java, Go, Node and .NET. *-s* implies this.

*--per-process*
	Give a CPU to each process that the program starts, and not to each thread.
	The first process keeps the whole list.

*--pid* _PID_
	With *-c*, place the threads that a running process has, by order of creation.
	With *--audit*, watch them for 0.2 s and report on standard output.

*-s*, *--skip* _MASK_
	Give no CPU to the threads in this hexadecimal mask; bit 0 is the first that a
	process creates. OpenMP threads then go by order of creation too.

*-m*, *--membind*
	Take memory only from the NUMA nodes of the CPUs.

*-i*, *--interleave*
	Spread memory over those nodes, page by page.

*--mem* _NODES_
	Bind to these nodes instead, or with *-i* interleave over them: M domains (M1,
	M0-3), the kernel's node numbers, all, or the nearest of a kind (dram, hbm,
	nvm, cxl, gpu, spm).

*-S*, *--sweep*
	First push cached files out of those nodes, within the limits of the cgroup.

*--audit*
	Afterwards report, on standard error, where each thread ran and where the
	pages lay, and warn of shared or idle CPUs and of remote memory.

*--input* _FILE_
	With *-p*, read a machine saved by *topo*(1), or a synthetic description.

*-o*, *--output* _FILE_
	Write the list or the audit to _FILE_ in the format of its suffix: .txt, .csv
	or .json. - is standard output. %h, %p, %j and %r stand for the host, process,
	job and rank.

*--json*; *-O*, *--csv*
	Write JSON; CSV.

*-q*, *--quiet*; *-V*, *--verbose*
	Leave out notes and warnings; say which CPUs and nodes were chosen.

*-h*, *--help*; *-v*, *--version*
	Show the help; the version.

# PARALLEL JOBS

Under *srun* or *mpirun*, the ranks on a host divide its CPUs, or those of *-c*.

*--threads* _N_
	Give each rank _N_ CPUs, and as many OpenMP threads.

*--per-domain* _K_:_N_[:_T_]
	Put _N_ ranks, of _T_ threads, in each domain of a kind: M:1, S:2:4, G:1.

*--per-rank* E1\_E2...
	One CPU expression for each rank of a host.

*--no-share*
	The list of *-c* is this rank's own.

*--np* _N_; *--mpi* _LAUNCHER_; *--hostfile* _FILE_
	Start the ranks through slurm, openmpi, mpich, mvapich or intelmpi. With
	*-p*, *--np* shows the shares of so many ranks on this host. A host file is
	read by the rules of that launcher, but ranks with several CPUs are spread
	evenly over its hosts.

*--mpi-options* _WORDS_; *--env* _NAME_[=_VALUE_]; *--dry-run*
	Give the launcher further options; set a variable for every rank; only print
	the launcher's command.

# ENVIRONMENT

Unless *--set-only* is given, *OMP_NUM_THREADS* defaults to the length of the list,
and the list overrules *OMP_PLACES*, *OMP_PROC_BIND*, *GOMP_CPU_AFFINITY*,
*KMP_AFFINITY* and *KMP_HW_SUBSET*. For two CPUs or more, the thread placer is added
to *LD_PRELOAD*, with variables named COREWISE\_PIN\_... for it. They are put back if
a script clears them; an inner *pin --set-only* ends that.

*OMP_NUM_THREADS* gets no default with *--per-process*, nor for a GROMACS *mdrun*
that has *-nt*, *-ntmpi* or *-ntomp*.

# EXIT STATUS

The program's own, or 128 + the signal that ended it. 125 if *pin* itself fails,
126 if the program cannot be run, and 127 if it is not found. With *--pid*, 0 or 125.

If Ctrl-C ends the program, *pin --audit* writes its report and then dies of SIGINT
too, so that a shell stops its loop. The shell shows status 130.

# EXAMPLES

```
pin -c S1:0-3 ./app
pin -c S0:0-1@S1:0-1 -i ./app
pin -c M0 --mem hbm ./app
pin -c M:scatter:8 --audit -o audit.json ./app
```

# SEE ALSO

*topo*(1), *measure*(1), *taskset*(1), *numactl*(8)
