Name:           likwid-topology
Version:        1.0.0
Release:        1%{?dist}
Summary:        Show a node's threads, caches, NUMA domains and GPUs
License:        MIT
Group:          Applications/System
Source0:        %{name}-%{version}.tar.gz

# Debian's rpm knows nothing of the installed packages. There, make names what is missing.
%if "%{_vendor}" != "debian"
BuildRequires:  gcc make pkgconf-pkg-config
BuildRequires:  hwloc-devel >= 2.1
BuildRequires:  jansson-devel numactl-devel
BuildRequires:  lua-devel >= 5.3
%endif
# It is loaded at run time, so rpm does not see it.
Requires:       libnuma.so.1()(%{__isa_bits}bit)
Conflicts:      likwid

%description
An independent implementation of likwid-topology and likwid-pin. It reports
the hardware of a node in many formats, compares the nodes of a cluster, and
pins threads and ranks. Filters and report sections are Lua scripts.

%package devel
Summary:        C library for a node's threads, caches, NUMA domains and GPUs
Group:          Development/Libraries
Requires:       %{name}%{?_isa} = %{version}-%{release}

%description devel
The header, static library and manual page of liblikwid-topology.

%prep
%setup -q

%build
%{?set_build_flags}
make %{?_smp_mflags} CFLAGS="%{optflags} %{?extra_cflags}" LDFLAGS="%{?build_ldflags} %{?extra_ldflags}"

%install
%{?set_build_flags}
make install CFLAGS="%{optflags} %{?extra_cflags}" LDFLAGS="%{?build_ldflags} %{?extra_ldflags}" \
    DESTDIR="%{buildroot}" PREFIX=%{_prefix} LIBDIR=%{_libdir} MANPREFIX=%{_mandir}

%if "%{_vendor}" == "debian"
%post -p /sbin/ldconfig
%postun -p /sbin/ldconfig
%endif

%files
%license LICENSE
%{_bindir}/likwid-*
%{_libdir}/liblikwid-topology.so.1
%{_prefix}/libexec/likwid-topology
%{_datadir}/likwid
%{_datadir}/bash-completion/completions/likwid-*
%{_datadir}/zsh/site-functions/_likwid-topology
%doc %{_datadir}/doc/likwid-topology
%{_mandir}/man1/likwid-*

%files devel
%{_includedir}/likwid-topology.h
%{_libdir}/liblikwid-topology.so
%{_libdir}/liblikwid-topology.a
%{_libdir}/pkgconfig/likwid-topology.pc
%{_mandir}/man3/likwid-topology.3*

%changelog
* Fri Dec 25 2026 The likwid-topology authors - 1.0.0-1
- First release.
