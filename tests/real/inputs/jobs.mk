# Each job waits at a pipe for the other, so this ends only if both run at once.
all: writer reader
	@echo workers $$(nproc)
	@exit 1

writer: meeting
	@sed -n 's/Cpus_allowed_list:\t/where /p' /proc/self/status >meeting

reader: meeting
	@cat meeting
	@sed -n 's/Cpus_allowed_list:\t/where /p' /proc/self/status

meeting:
	@mkfifo meeting
