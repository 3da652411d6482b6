# `dh $@ --with funcspec`: every step of the sequence, overrides included, runs in the environment
# of `funcspec run`. See packagers.md.
use strict;
use warnings;
use Cwd qw(getcwd);
use Debian::Debhelper::Dh_Lib qw(%dh error install_dir is_cross_compiling warning);

# Asks `funcspec run` for it, so that there is one definition.
sub enter_build_environment {
	my $said = qx(funcspec run -- sh -c 'printf "\\0\\0"; env -0; printf "\\0"' 2>&1);
	error("funcspec run failed: $said") if $?;
	my ($warnings, $words) = split(/\0\0/, $said); # the third part is its summary
	print STDERR $warnings;
	%ENV = (%ENV, map { split(/=/, $_, 2) } grep { !/^(_|PWD|SHLVL)=/ } split(/\0/, $words));

	# The links of `debian/rules build` must still be known to `debian/rules binary`.
	my $directory = getcwd() . '/debian/.debhelper/funcspec';
	install_dir($directory);
	$ENV{FUNCSPEC_RUN_LOG} = "$directory/log";
	open(my $log, '>>', $ENV{FUNCSPEC_RUN_LOG}) or error("cannot write in $directory: $!");
	close($log);
}

if (is_cross_compiling()) {
	warning('funcspec: a cross build uses the cross GCC, so nothing is specialized');
} else {
	# An outer dh or `funcspec run` may have done it.
	enter_build_environment() unless $ENV{FUNCSPEC_RUN_LOG} || $dh{NO_ACT};
	insert_before('dh_strip_nondeterminism', 'dh_funcspec');
}

1;
