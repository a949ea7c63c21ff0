measure(1)

# NAME

measure - count hardware and software events, and report them as metrics

# SYNOPSIS

*measure* [_OPTION_]... _PROGRAM_ [_ARGUMENT_]...

*measure* [_OPTION_]... *-S* _TIME_ | *--pid* _PID_ | *--system* | *--cgroup* _PATH_

*measure* *--report* _FILE_... | *--compare* _A_ _B_...

*measure* *-a* | *-e* | *--explain* | *--doctor* | *--verify*

# DESCRIPTION

*measure* runs _PROGRAM_ and counts its process tree in user mode. Without *-g*
it gives a general summary. The report goes to stderr; arguments, streams,
descriptors, limits and signals are the program's own.

Every value has a status. What cannot be counted is said before the program
starts, with its cause and remedy, and is never shown as 0.

# WHAT TO COUNT

*-C*, *--pin* _EXPR_
	Pin the program to these CPUs and count on each. *pin*(1) describes
	_EXPR_.

*-c*, *--cpus* _EXPR_
	Count only on these CPUs, and pin nothing.

*-g*, *--group* _GROUP_|_EVENTS_
	A group such as MEM, or events separated by commas: generic names,
	libpfm4 names, rNNNN, pmu/term=value/ or tracepoints, with the braces and
	modifiers of *perf-list*(1). Several take turns and are extrapolated.

*--metric* _NAME_,...
	A group made of these metrics, or groups of metrics, from the vendor's
	table. It needs *--tables*, or the tables on *COREWISE_PATH*.

*--tables* _FOLDER_
	Read the vendors' events, descriptions and metrics from Linux's source, or
	from its folder tools/perf/pmu-events. Names and codes are built in.

*-T*, *--turn* _TIME_
	The length of a turn, with its unit. The default is 100ms.

*--separate*
	Run once for each group instead, for exact counts.

*-m*, *--marker*
	Count the regions that the program marks.

*--advise*
	Say where the time went, and at most five things to change. *-V* adds the
	tables.

*--auto*[=_LIST_]
	Count OpenMP regions, MPI calls and Kokkos kernels without markers, and give
	the parallel efficiencies. _LIST_ chooses from _omp_, _mpi_ and _kokkos_.

*--profile*
	Also sample, and show the hottest functions and libraries with the group's
	metrics. They are the regions _function:NAME_ and _library:NAME_.

*--lines*
	A profile with the hottest lines of source.

*--stacks*
	A profile with callers and inclusive time. *-o* with _.html_ or _.svg_ draws
	a flame graph, and with _.folded_ writes the stacks for other viewers.

*-t*, *--timeline* _TIME_
	Also report each interval of this length, as it ends. A file that another
	timeline is being written to is refused.

*-S*, *--duration* _TIME_
	Run no program: count whole CPUs, or *--pid*, for this long.

*--pid* _PID_
	Count a running process and its children, until it ends or Ctrl-C.

*--system*
	Count everything on the CPUs.

*--cgroup* _PATH_
	Count each cgroup that matches this path or pattern, as they come and
	go; with *--system*, beside the node. May be repeated.

*--line-protocol*
	Write InfluxDB's line protocol, as *-o* _FILE_.lp does; to standard
	output if no program runs. *-t* with *-o* _FILE_.prom keeps a file for
	the textfile collector of Prometheus' node_exporter.

*--kernel*
	Count kernel mode too.

*--strict*
	Do not start if anything cannot be counted.

*--per-cpu*, *--totals*
	Always, or never, count each CPU apart. Totals let threads start faster.

*--per-box*
	Show each box of a shared unit, such as each memory channel.

*--control* _FIFO_[,_FIFO_]
	Take commands from a named pipe, and answer each on a second: "on" and
	"off"; "yield NAME" and "reclaim NAME", which give the hardware's
	counters up and take them back; and "reopen" for a new log, as SIGUSR1
	asks for if no program runs.

*--paused*, *--delay* _TIME_
	Start with counting off, until "on" or for this time.

# PLACEMENT AND PARALLEL JOBS

*--set-only*, *--per-thread*, *--per-process*, *--skip*, *--membind*, *--interleave*, *--mem*, *--sweep*, *--audit*
	Place threads and memory as *pin*(1) does.

*--np*, *--threads*, *--per-domain*, *--per-rank*, *--no-share*, *--mpi*, *--hostfile*, *--mpi-options*, *--env*, *--dry-run*
	Start and place the ranks of an MPI job as *pin*(1) does.

# LISTINGS AND CHECKS

*-a*, *--list-groups*
	List the groups, and whether each can be counted here.

*-e*, *--list-events*; *-E*, *--find-events* _TEXT_
	List all quantities and events, or those that mention _TEXT_.

*-H*, *--describe*
	Show the meaning, formulas and caveats of the *-g* groups.

*--explain*
	Show what would be opened, where and with which codes.

*--input* _FILE_
	List or explain for a saved machine.

*--doctor*
	Say what this user can count here, with the cause and remedy for the
	rest.

*--verify*
	Count kernels whose work is known, and say which groups can be trusted.

# ANALYSIS

*-r*, *--repeat* _N_
	Run _N_ times, and report medians, spread and confidence intervals.
	Each run gets the same input from a file or a pipe, as with *--scaling*
	and *--separate*. With *--np*, each repeat is a whole job. Outliers and
	drift are named. A terminal shows the time left, and Ctrl-C keeps the runs
	that are done.

*--warmup* _N_
	First run _N_ times without keeping the counts.

*--prepare* _COMMAND_
	Run this shell command before each run, without measuring it. With
	*--versus* it may be given once for each side.

*--versus* _COMMAND_
	Run the program as A and _COMMAND_ as B, in turns and in random order, ten
	times each unless *-r* is given, and compare them. _COMMAND_ is split into
	words as a shell would, and runs without one. Repeat it for more sides.

*--scaling*[=_LIST_]
	Run on ever more CPUs of *-C*, or with *--np* with ever more ranks, and
	report speed-up, bandwidth and a fit of Amdahl's law. _LIST_ has the steps,
	such as 1,2,4-8. *--dry-run* lists them.

*--try* _EXPR_|*auto*
	Run under this placement, six times unless *-r* is given; may be repeated.
	*auto* stands for those that matter on this machine: compact and scattered,
	with and without SMT, local and interleaved memory, and for a job one rank a
	NUMA node, socket, cache or core. The report ranks them and ends with the
	*pin*(1) command of the best. *--dry-run* lists them, with *--input* for a
	saved machine.

*--roofline*
	Measure peak FLOP/s and bandwidths, and place the run under them.

*--report* _FILE_...
	Draw stored results again, or merge the ranks in a folder.

*--compare* _A_ _B_...
	Show what changed from the first stored result to each of the others, with
	a verdict and a confidence interval. A folder holds the ranks of a job, or
	repeats.

*--fail-if* _RULE_
	End with 1 on a level such as 'CPI>2', or in a comparison on a change
	such as 'page-faults>+5%'. A rule also fails if its value is missing or
	partial, or if the program failed or was interrupted.

*--if-changed*
	Let a rule about a change pass where the runs put the change down to noise
	or to unequal load. That takes three runs a side or more.

# OUTPUT

*-o*, *--output* _FILE_
	Write to _FILE_, in the format of its suffix: .txt, .md, .html, .svg, .csv,
	.json, .prom or .lp; - is stdout. %h, %p, %j and %r stand for host,
	process, job and rank.

*--json*; *-O*, *--csv*
	Write JSON, the form that *--report* reads, or CSV.

*--dense*
	Write JSON with the counts alone, in about a tenth of the room.
	*--report* gives the full form, or any other, from it.

*--summary*
	With *--report*: reduce the given ranks, such as those of one host, to
	their exact totals. *--report* merges summaries as it merges ranks.

*-q*, *--quiet*; *-V*, *--verbose*
	Leave out notes and warnings, or say what is being done.

*-h*, *--help*; *-v*, *--version*
	Show the common jobs with *-h* and every option with *--help*, or the version.

# ENVIRONMENT

*COREWISE_PATH*
	Folders with further CPU and group files.

*CUDA_VISIBLE_DEVICES*, *ROCR_VISIBLE_DEVICES*, *HIP_VISIBLE_DEVICES*
	The GPUs that *-g GPU* reads.

*TMPDIR*
	Where piped input is kept for further runs.

*NO_COLOR*
	Turns colour off.

# EXIT STATUS

The program's own, or 128 + the signal that ended it. 125 if *measure* itself
fails, 126 if the program cannot be run, and 127 if it is not found. 1 if a check
of *--fail-if* or *--verify* fails.

If Ctrl-C ends the program, *measure* writes its results and then dies of SIGINT
too, so that a shell stops its loop. The shell shows status 130.

# EXAMPLES

```
measure ./app
measure -C M1:0-7 -g MEM ./app
measure -g FLOPS_DP -g L2 --separate -o result.json ./app
measure -g CPI -t 1s --pid 4242
```

# SEE ALSO

*topo*(1), *pin*(1), *perf_event_open*(2)
