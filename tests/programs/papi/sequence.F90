! PAPI's Fortran calls on a software event. -DCONSTANTS names the include file to use.
program sequence
  implicit none
#ifdef CONSTANTS
  include CONSTANTS
#else
#include "fpapi.h"
#endif
  character(len=40) :: name = "perf::PAGE-FAULTS"
  integer :: check, set, code, state
  integer(8) :: values(1), before, after

  check = PAPI_VER_CURRENT
  call PAPIF_library_init(check)
  print *, "init", check, PAPI_L1_DCM, PAPI_TOT_INS, PAPI_REF_CYC, PAPI_EMULPASS, PAPI_MAX_STR_LEN
  set = PAPI_NULL
  call PAPIF_create_eventset(set, check)
  print *, "create", check, set
  call PAPIF_add_event(set, PAPI_CSR_FAL, check)
  print *, "add", check
  call PAPIF_add_named_event(set, name, check)
  print *, "add named", check
  call PAPIF_event_name_to_code("PAPI_TOT_CYC", code, check)
  call PAPIF_event_code_to_name(code, name, check)
  print *, "name", check, code, name
  call PAPIF_num_events(set, check)
  print *, "events", check

  call PAPIF_get_real_usec(before)
  call PAPIF_start(set, check)
  call touch()
  call PAPIF_read(set, values, check)
  print *, "read", check, values / 1000
  call touch()
  call PAPIF_accum(set, values, check)
  print *, "accum", check, values / 1000
  call PAPIF_state(set, state, check)
  print *, "state", check, state
  call PAPIF_reset(set, check)
  call touch()
  call PAPIF_stop(set, values, check)
  print *, "stop", check, values / 1000
  call PAPIF_stop(set, values, check)
  call PAPIF_get_real_usec(after)
  print *, "again", check, after > before

  call describe()
  call PAPIF_cleanup_eventset(set, check)
  call PAPIF_destroy_eventset(set, check)
  print *, "destroy", check, set
  call PAPIF_hl_region_begin("touch  ", check)
  call touch()
  call PAPIF_hl_region_end("touch", check)
  print *, "region", check
  call PAPIF_hl_stop(check)
  print *, "end", check

contains

  subroutine describe()
    character(len=PAPI_MAX_STR_LEN) :: symbol, long, short, note
    integer :: number, flags, codes(2), cpus(3), vendor, model
    integer(8) :: ranges(6), memory(PAPIF_DMEM_MAXVAL), cycles
    real :: revision, mhz

    number = 2
    call PAPIF_list_events(set, codes, number, check)
    call PAPIF_get_event_info(codes(1), symbol, long, short, number, note, flags, check)
    print *, "info", check, trim(symbol)
    code = PAPI_L1_DCM
    call PAPIF_enum_event(code, 0, check)
    print *, "next", check, code == PAPI_L1_ICM
    call PAPIF_get_domain(set, number, PAPI_DOMAIN, check)
    call PAPIF_get_granularity(set, flags, PAPI_DEFGRN, check)
    print *, "settings", check, number, flags
    call PAPIF_read_ts(set, values, cycles, check)
    print *, "stamped", check, values / 1000, cycles > 0
    call PAPIF_get_hardware_info(cpus(1), cpus(2), cpus(3), vendor, long, model, short, revision, mhz)
    call PAPIF_get_clockrate(number)
    print *, "hardware", cpus, vendor, trim(long), model, trim(short), revision, number == int(mhz)
    call PAPIF_get_exe_info(long, short, ranges(1), ranges(2), ranges(3), ranges(4), ranges(5), &
                            ranges(6), check)
    print *, "program", check, long(1:1), ranges(1) < ranges(2), ranges(3) < ranges(4)
    call PAPIF_get_dmem_info(memory, check)
    print *, "memory", check, memory(PAPIF_DMEM_PAGESIZE)
    call PAPIF_get_preload(symbol, check)
    call PAPIF_lock(PAPI_USR1_LOCK, number)
    call PAPIF_unlock(PAPI_USR1_LOCK, flags)
    print *, "others", check, trim(symbol), number, flags
  end subroutine

  ! A thousand faults: each block is large enough to be mapped afresh, and is touched once.
  subroutine touch()
    integer(1), allocatable, volatile :: block(:)
    integer :: i
    do i = 1, 500
      allocate (block(40000000))
      block(size(block)) = 1
      deallocate (block)
    end do
  end subroutine

end program
