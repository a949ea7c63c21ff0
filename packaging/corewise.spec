# The man pages need scdoc, which RHEL has only in EPEL: rpmbuild --without man
%bcond_without man

# The drop-in libraries must not be offered to other packages as LIKWID's or PAPI's.
%global __provides_exclude_from ^%{_libexecdir}/corewise/
%global __requires_exclude ^libpapi

Name:           corewise
Version:        1.0.0
Release:        1%{?dist}
Summary:        Node topology, thread placement and hardware counters
License:        MIT
Group:          Development/Tools
Source0:        corewise-%{version}.tar.xz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  gcc
BuildRequires:  meson >= 0.56
BuildRequires:  pkgconfig(hwloc) >= 2.2
BuildRequires:  pkgconfig(jansson) >= 2.11
BuildRequires:  pkgconfig(libdw)
%if %{with man}
BuildRequires:  scdoc
%endif
%if 0%{?suse_version}
BuildRequires:  gcc-fortran
Recommends:     libpfm4
Recommends:     libdw1
%else
BuildRequires:  gcc-gfortran
Recommends:     libpfm
Recommends:     elfutils-libs
%endif

%description
topo shows a node's threads, caches and NUMA domains. pin places a program on
them. measure reads hardware counters as metrics for a whole run, a marked
region or an MPI job. They need no daemon and no privileges of their own.

This package also holds the library and its headers.

%prep
%setup -q

# Plain meson commands, since each distribution has macros of its own.
%build
CFLAGS="%{optflags}" LDFLAGS="%{?build_ldflags}" meson setup build-rpm \
    --buildtype=plain --prefix=%{_prefix} --libdir=%{_lib} --libexecdir=%{_libexecdir} \
    -Db_pie=true -Dpythondir=share/corewise/python -Dtests=false
ninja -C build-rpm %{?_smp_mflags}

%install
DESTDIR=%{buildroot} meson install -C build-rpm --no-rebuild
%if %{without man}
rm -rf %{buildroot}%{_mandir}
%endif

%post -p /sbin/ldconfig

%postun -p /sbin/ldconfig

%files
%license LICENSE
%doc README.md CHANGELOG.md docs/*.md docs/*.svg docs/*.png
%{_bindir}/measure
%{_bindir}/pin
%{_bindir}/topo
%{_includedir}/corewise/
%{_libdir}/libcorewise*
%{_libdir}/cmake/corewise/
%{_libdir}/pkgconfig/corewise*.pc
%{_libexecdir}/corewise/
%{_datadir}/corewise/
%{_datadir}/bash-completion/completions/*
%{_datadir}/zsh/*/_corewise
%if %{with man}
%{_mandir}/man?/*
%endif

%changelog
* Fri Dec 25 2026 The Corewise authors <corewise@example.org> - 1.0.0-1
- First release.
