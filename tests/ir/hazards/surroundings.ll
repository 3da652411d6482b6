; What goes with a function, and what a clone or a guard must not take from it.
; REQUIRES: x86_64
; RUN: %eager %s -o %t.ll
; RUN: FileCheck %s --check-prefix=TYPED < %t.ll
; RUN: FileCheck %s --check-prefix=GUARD < %t.ll
; RUN: FileCheck %s --check-prefix=FRONT < %t.ll
; RUN: %verdicts | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

; Checks on indirect calls belong to the function's address. Its counts may be nonsense.
; TYPED: define dso_local i32 @typed({{.*}} !type {{.*}} !func_sanitize {{.*}} !kcfi_type
; TYPED: define internal {{.*}}@typed.funcspec.{{[^!]*}} !prof !{{[0-9]+}} {
define dso_local i32 @typed(i32 %x, i32 %by) noinline !prof !0 !type !1 !func_sanitize !2 !kcfi_type !3 {
  %quotient = udiv i32 %x, %by
  ret i32 %quotient
}
define i32 @call_typed(i32 %x) !prof !4 {
  %result = call i32 @typed(i32 %x, i32 10)
  ret i32 %result
}

@radix = dso_local global i32 10
@never_text = private constant [15 x i8] c"funcspec_never\00", section "llvm.metadata"
@llvm.global.annotations = appending global [1 x { ptr, ptr, ptr, i32, ptr }] [
  { ptr, ptr, ptr, i32, ptr } { ptr @secret, ptr @never_text, ptr null, i32 0, ptr null }
], section "llvm.metadata"

; The tested value may be undefined, so it is frozen before the branch.
; GUARD-LABEL: define dso_local i32 @open(
; GUARD: [[FROZEN:%.*]] = freeze i32
; GUARD-NEXT: icmp eq i32 [[FROZEN]], 10
define dso_local i32 @open(i32 %x) noinline {
entry:
  %by = load i32, ptr @radix
  br label %loop
loop:
  %rest = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = udiv i32 %rest, %by
  %more = icmp ugt i32 %next, 99
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

; GUARD-LABEL: define dso_local i32 @secret(
; GUARD-NOT: icmp eq
; GUARD: ret i32 %next
define dso_local i32 @secret(i32 %x) noinline {
entry:
  %by = load i32, ptr @radix
  br label %loop
loop:
  %rest = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = udiv i32 %rest, %by
  %more = icmp ugt i32 %next, 99
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

; A function whose body has moved behind a guard still has its one address.
; FRONT-NOT: icmp {{.*}}.generic
; FRONT-LABEL: define dso_local i32 @use_hook(
; FRONT: icmp eq ptr {{.*}}, @open{{$}}
@hook = dso_local global ptr @open
define dso_local i32 @use_hook(i32 %x) {
entry:
  %callee = load ptr, ptr @hook
  br label %loop
loop:
  %rest = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = call i32 %callee(i32 %rest)
  %more = icmp ugt i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

; Code for size is cloned where that shrinks the program: here the original dies.
; CHECK: shrinks: cloned
declare void @work(i32)
define internal void @shrinks(i32 %x, i1 %verbose) noinline optsize {
  br i1 %verbose, label %long, label %short
long:
  call void @work(i32 1)
  call void @work(i32 2)
  call void @work(i32 3)
  call void @work(i32 4)
  br label %short
short:
  call void @work(i32 %x)
  ret void
}
define void @call_shrinks(i32 %x) optsize {
  call void @shrinks(i32 %x, i1 false)
  ret void
}

!0 = !{!"function_entry_count", i64 5000}
!1 = !{i64 0, !"_ZTSFiiiE"}
!2 = !{i32 -1056584962, i32 1}
!3 = !{i32 12345}
!4 = !{!"function_entry_count", i64 1000000}
