/* Keeps what an administrator gave to a tool from the program that it starts. */
#pragma once

/* For the forked process, before its exec. */
int privilege_drop(void);
