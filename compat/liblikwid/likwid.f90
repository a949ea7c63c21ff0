! LIKWID's markers for Fortran. The module holds interfaces only, so a program links just -llikwid.
module likwid
  implicit none

  interface
    subroutine likwid_markerInit()
    end subroutine

    subroutine likwid_markerThreadInit()
    end subroutine

    subroutine likwid_markerRegisterRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_markerStartRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_markerStopRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    ! nr_events is the room in events, and then the number stored.
    subroutine likwid_markerGetRegion(regionTag, nr_events, events, time, count)
      character(*), intent(in) :: regionTag
      integer, intent(inout) :: nr_events
      double precision, intent(inout) :: events(*)
      double precision, intent(out) :: time
      integer, intent(out) :: count
    end subroutine

    subroutine likwid_markerResetRegion(regionTag)
      character(*), intent(in) :: regionTag
    end subroutine

    subroutine likwid_markerNextGroup()
    end subroutine

    subroutine likwid_markerWriteFile(path)
      character(*), intent(in) :: path
    end subroutine

    subroutine likwid_markerClose()
    end subroutine
  end interface
end module
