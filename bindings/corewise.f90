! Regions, event sets and pinning for Fortran. Each procedure does what the C function of its name
! does. Trailing blanks are no part of a text. The optional `status` gets 0 or -errno; without it,
! a misused region is only listed in the report, and any other failure stops the program.
module corewise
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  public :: cw_region_start, cw_region_start_process, cw_region_stop, cw_region_register
  public :: cw_region_reset, cw_region_sample, cw_region_declare, cw_region_read
  public :: cw_marker_open, cw_marker_close, cw_marker_active, cw_marker_next_group
  public :: cw_counters_open, cw_counters_close, cw_counters_start, cw_counters_stop
  public :: cw_counters_reset, cw_counters_read, cw_counters_lap
  public :: cw_table_find, cw_table_free, cw_table_calls, cw_table_seconds
  public :: cw_thread_pin, cw_thread_cpu, cw_last_error

  integer, parameter, public :: cw_int64 = c_int64_t
  integer, parameter, public :: CW_STATUS_NONE = 0, CW_STATUS_MEASURED = 1, CW_STATUS_SCALED = 2, &
    CW_STATUS_DECLARED = 3, CW_STATUS_UNDEFINED = 4, CW_STATUS_NOT_COUNTED = 5, &
    CW_STATUS_DENIED = 6, CW_STATUS_UNSUPPORTED = 7, CW_STATUS_PARTIAL = 8, CW_STATUS_SAMPLED = 9
  integer, parameter, public :: CW_COUNT_KERNEL = 1, CW_COUNT_MULTIPLEX = 2, CW_COUNT_STRICT = 4
  integer, parameter, public :: CW_MARKER_PIN = 1, CW_MARKER_KERNEL = 2

  type, public :: cw_counters
    type(c_ptr), private :: handle = c_null_ptr
  end type

  type, public :: cw_table
    type(c_ptr), private :: handle = c_null_ptr
    logical, private :: owned = .false.
  end type

  type, bind(c), public :: cw_value
    type(c_ptr), private :: name
    integer(c_int) :: status
    real(c_double) :: number
    integer(c_int64_t) :: count
    real(c_double) :: coverage
  end type

  type, bind(c) :: c_scope
    type(c_ptr) :: name
    integer(c_int) :: cpu
    integer(c_int64_t) :: calls
    real(c_double) :: seconds
  end type

  type, bind(c) :: c_marker_options
    integer(c_size_t) :: size
    type(c_ptr) :: groups, cpus
    integer(c_int64_t) :: flags
  end type

  integer(c_int), parameter :: total = -1

  abstract interface
    integer(c_int) function of_name(name) bind(c)
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int) function of_handle(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function of_nothing() bind(c)
      import
    end function
    integer(c_int) function reading(set, table) bind(c)
      import
      type(c_ptr), value :: set
      type(c_ptr), intent(out) :: table
    end function
    subroutine release(handle) bind(c)
      import
      type(c_ptr), value :: handle
    end subroutine
  end interface

  procedure(of_name), bind(c, name="cw_region_start") :: c_region_start
  procedure(of_name), bind(c, name="cw_region_start_process") :: c_region_start_process
  procedure(of_name), bind(c, name="cw_region_stop") :: c_region_stop
  procedure(of_name), bind(c, name="cw_region_register") :: c_region_register
  procedure(of_name), bind(c, name="cw_region_reset") :: c_region_reset
  procedure(of_nothing), bind(c, name="cw_marker_active") :: c_marker_active
  procedure(of_nothing), bind(c, name="cw_marker_next_group") :: c_marker_next_group
  procedure(of_nothing), bind(c, name="cw_thread_cpu") :: c_thread_cpu
  procedure(of_handle), bind(c, name="cw_counters_start") :: c_counters_start
  procedure(of_handle), bind(c, name="cw_counters_stop") :: c_counters_stop
  procedure(of_handle), bind(c, name="cw_counters_reset") :: c_counters_reset
  procedure(reading), bind(c, name="cw_counters_read") :: c_counters_read
  procedure(reading), bind(c, name="cw_counters_lap") :: c_counters_lap
  procedure(release), bind(c, name="cw_counters_close") :: c_counters_close
  procedure(release), bind(c, name="cw_table_free") :: c_table_free
  procedure(release), bind(c, name="cw_result_free") :: c_result_free

  interface
    integer(c_int) function c_region_sample(name, one_in) bind(c, name="cw_region_sample")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: one_in
    end function
    integer(c_int) function c_region_declare(name, flops, bytes) bind(c, name="cw_region_declare")
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: flops, bytes
    end function
    integer(c_int) function c_region_read(name, table) bind(c, name="cw_region_read")
      import
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: table
    end function
    integer(c_int) function c_marker_open(options) bind(c, name="cw_marker_open")
      import
      type(c_marker_options), intent(in) :: options
    end function
    integer(c_int) function c_marker_close(result) bind(c, name="cw_marker_close")
      import
      type(c_ptr), intent(out), optional :: result
    end function
    integer(c_int) function c_result_save(result, path) bind(c, name="cw_result_save")
      import
      type(c_ptr), value :: result
      character(kind=c_char), intent(in) :: path(*)
    end function
    integer(c_int) function c_counters_open(events, flags, set) bind(c, name="cw_counters_open")
      import
      character(kind=c_char), intent(in) :: events(*)
      integer(c_int), value :: flags
      type(c_ptr), intent(out) :: set
    end function
    type(c_ptr) function c_table_find(table, name, scope) bind(c, name="cw_table_find")
      import
      type(c_ptr), value :: table
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: scope
    end function
    type(c_ptr) function c_table_scope(table, scope) bind(c, name="cw_table_scope")
      import
      type(c_ptr), value :: table
      integer(c_int), value :: scope
    end function
    integer(c_int) function c_thread_pin(cpu) bind(c, name="cw_thread_pin")
      import
      integer(c_int), value :: cpu
    end function
    type(c_ptr) function c_last_error() bind(c, name="cw_last_error")
      import
    end function
    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  function cw_last_error() result(message)
    character(len=1024) :: message
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_last_error(), letters, [strlen(c_last_error())])
    message = transfer(letters, repeat(" ", size(letters)))
  end function

  subroutine check(result, status)
    integer(c_int), intent(in) :: result
    integer, intent(out), optional :: status
    if (present(status)) then
      status = min(result, 0)
    else if (result < 0) then
      write (error_unit, "(2a)") "corewise: ", trim(cw_last_error())
      stop 1
    end if
  end subroutine

  ! Unlike a concatenation, this allocates nothing.
  subroutine terminate(text, copy)
    character(len=*), intent(in) :: text
    character(len=*), intent(out) :: copy
    integer :: last
    copy = text
    last = len_trim(text) + 1
    copy(last:last) = c_null_char
  end subroutine

  subroutine mark(marker, name, status)
    procedure(of_name) :: marker
    character(len=*), intent(in) :: name
    integer, intent(out), optional :: status
    character(len=len_trim(name) + 1) :: copy
    integer :: result
    call terminate(name, copy)
    result = marker(copy)
    if (present(status)) status = result
  end subroutine

  subroutine cw_region_start(name, status)
    character(len=*), intent(in) :: name
    integer, intent(out), optional :: status
    call mark(c_region_start, name, status)
  end subroutine

  subroutine cw_region_start_process(name, status)
    character(len=*), intent(in) :: name
    integer, intent(out), optional :: status
    call mark(c_region_start_process, name, status)
  end subroutine

  subroutine cw_region_stop(name, status)
    character(len=*), intent(in) :: name
    integer, intent(out), optional :: status
    call mark(c_region_stop, name, status)
  end subroutine

  subroutine cw_region_register(name, status)
    character(len=*), intent(in) :: name
    integer, intent(out), optional :: status
    call mark(c_region_register, name, status)
  end subroutine

  subroutine cw_region_reset(name, status)
    character(len=*), intent(in) :: name
    integer, intent(out), optional :: status
    call mark(c_region_reset, name, status)
  end subroutine

  subroutine cw_region_sample(name, one_in, status)
    character(len=*), intent(in) :: name
    integer, intent(in) :: one_in
    integer, intent(out), optional :: status
    integer :: result
    result = c_region_sample(trim(name) // c_null_char, max(one_in, 0))
    if (present(status)) status = result
  end subroutine

  subroutine cw_region_declare(name, flops, bytes, status)
    character(len=*), intent(in) :: name
    integer(cw_int64), intent(in) :: flops, bytes
    integer, intent(out), optional :: status
    character(len=len_trim(name) + 1) :: copy
    integer :: result
    call terminate(name, copy)
    result = c_region_declare(copy, flops, bytes)
    if (present(status)) status = result
  end subroutine

  subroutine cw_region_read(name, table, status)
    character(len=*), intent(in) :: name
    type(cw_table), intent(out) :: table
    integer, intent(out), optional :: status
    table%owned = .true.
    call check(c_region_read(trim(name) // c_null_char, table%handle), status)
  end subroutine

  subroutine cw_marker_open(groups, cpus, flags, status)
    character(len=*), intent(in) :: groups(:)
    character(len=*), intent(in), optional :: cpus
    integer, intent(in), optional :: flags
    integer, intent(out), optional :: status
    character(len=len(groups) + 1), target :: names(size(groups))
    character(len=:), allocatable, target :: expression
    type(c_ptr), target :: list(size(groups) + 1)
    type(c_marker_options) :: options
    integer :: i
    list = c_null_ptr
    do i = 1, size(groups)
      call terminate(groups(i), names(i))
      list(i) = c_loc(names(i))
    end do
    options = c_marker_options(c_sizeof(options), c_loc(list), c_null_ptr, 0)
    if (present(flags)) options%flags = flags
    if (present(cpus)) then
      expression = trim(cpus) // c_null_char
      options%cpus = c_loc(expression)
    end if
    call check(c_marker_open(options), status)
  end subroutine

  ! With a `path`, it saves the result as cw_result_save() does.
  subroutine cw_marker_close(path, status)
    character(len=*), intent(in), optional :: path
    integer, intent(out), optional :: status
    type(c_ptr) :: totals
    integer :: result
    if (present(path)) then
      result = c_marker_close(totals)
      if (result >= 0) result = c_result_save(totals, trim(path) // c_null_char)
      call c_result_free(totals)
    else
      result = c_marker_close()
    end if
    call check(result, status)
  end subroutine

  logical function cw_marker_active()
    cw_marker_active = c_marker_active() /= 0
  end function

  subroutine cw_marker_next_group(status)
    integer, intent(out), optional :: status
    call check(c_marker_next_group(), status)
  end subroutine

  subroutine cw_counters_open(events, flags, set, status)
    character(len=*), intent(in) :: events
    integer, intent(in) :: flags
    type(cw_counters), intent(out) :: set
    integer, intent(out), optional :: status
    call check(c_counters_open(trim(events) // c_null_char, flags, set%handle), status)
  end subroutine

  subroutine cw_counters_close(set)
    type(cw_counters), intent(inout) :: set
    call c_counters_close(set%handle)
    set%handle = c_null_ptr
  end subroutine

  subroutine cw_counters_start(set, status)
    type(cw_counters), intent(in) :: set
    integer, intent(out), optional :: status
    call check(c_counters_start(set%handle), status)
  end subroutine

  subroutine cw_counters_stop(set, status)
    type(cw_counters), intent(in) :: set
    integer, intent(out), optional :: status
    call check(c_counters_stop(set%handle), status)
  end subroutine

  subroutine cw_counters_reset(set, status)
    type(cw_counters), intent(in) :: set
    integer, intent(out), optional :: status
    call check(c_counters_reset(set%handle), status)
  end subroutine

  subroutine cw_counters_read(set, table, status)
    type(cw_counters), intent(in) :: set
    type(cw_table), intent(out) :: table
    integer, intent(out), optional :: status
    call check(c_counters_read(set%handle, table%handle), status)
  end subroutine

  subroutine cw_counters_lap(set, table, status)
    type(cw_counters), intent(in) :: set
    type(cw_table), intent(out) :: table
    integer, intent(out), optional :: status
    call check(c_counters_lap(set%handle, table%handle), status)
  end subroutine

  ! A line's total. One that the table lacks has CW_STATUS_NONE, and NaN as its number.
  type(cw_value) function cw_table_find(table, name) result(value)
    type(cw_table), intent(in) :: table
    character(len=*), intent(in) :: name
    type(cw_value), pointer :: found
    type(c_ptr) :: address
    address = c_table_find(table%handle, trim(name) // c_null_char, total)
    if (c_associated(address)) then
      call c_f_pointer(address, found)
      value = found
    else
      value = cw_value(c_null_ptr, CW_STATUS_NONE, transfer(-1_c_int64_t, 0.0_c_double), 0, 0)
    end if
  end function

  type(c_scope) function total_of(table) result(scope)
    type(cw_table), intent(in) :: table
    type(c_scope), pointer :: found
    scope = c_scope(c_null_ptr, -1, 0, 0)
    if (.not. c_associated(table%handle)) return
    call c_f_pointer(c_table_scope(table%handle, total), found)
    scope = found
  end function

  integer(cw_int64) function cw_table_calls(table)
    type(cw_table), intent(in) :: table
    type(c_scope) :: scope
    scope = total_of(table)
    cw_table_calls = scope%calls
  end function

  real(c_double) function cw_table_seconds(table)
    type(cw_table), intent(in) :: table
    type(c_scope) :: scope
    scope = total_of(table)
    cw_table_seconds = scope%seconds
  end function

  ! Harmless on an event set's table, which stays the set's.
  subroutine cw_table_free(table)
    type(cw_table), intent(inout) :: table
    if (table%owned) call c_table_free(table%handle)
    table%handle = c_null_ptr
  end subroutine

  subroutine cw_thread_pin(cpu, status)
    integer, intent(in) :: cpu
    integer, intent(out), optional :: status
    call check(c_thread_pin(cpu), status)
  end subroutine

  integer function cw_thread_cpu()
    cw_thread_cpu = c_thread_cpu()
  end function

end module
