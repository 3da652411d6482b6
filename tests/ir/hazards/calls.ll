; Which calls go to a clone. Each hazard follows a call that is redirected.
; REQUIRES: x86_64
; RUN: %eager %s | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"

declare i32 @personality(...)

define dso_local i32 @divide(i32 %x, i32 %by) noinline {
  %quotient = udiv i32 %x, %by
  ret i32 %quotient
}

; CHECK-LABEL: @calls(
; CHECK-NEXT: call i32 @divide.funcspec.{{.*}}(i32 %x, i32 10)
; CHECK-NEXT: call i64 @divide(i32 %x, i32 10)
; CHECK-NEXT: call i32 @divide(i32 %x, i32 10, i32 1)
; CHECK-NEXT: call fastcc i32 @divide(i32 %x, i32 10)
; CHECK-NEXT: call i32 @divide(i32 %x, i32 10) [ "deopt"() ]
; CHECK-NEXT: call i32 @divide(i32 %x, i32 undef)
; CHECK-NEXT: call i32 @divide(i32 %x, i32 poison)
; CHECK-NEXT: call i32 @resolved(i32 %x, i32 10)
; CHECK-NEXT: call i32 @replaceable(i32 %x, i32 10)
; CHECK-NEXT: invoke i32 @divide.funcspec.{{.*}}(i32 %x, i32 10)
; CHECK-NEXT: to label %done unwind label %pad
; CHECK: musttail call i32 @divide(i32 %x, i32 10)
define i32 @calls(i32 %x, i32 %unused) personality ptr @personality {
  call i32 @divide(i32 %x, i32 10)
  call i64 @divide(i32 %x, i32 10)
  call i32 @divide(i32 %x, i32 10, i32 1)
  call fastcc i32 @divide(i32 %x, i32 10)
  call i32 @divide(i32 %x, i32 10) [ "deopt"() ]
  call i32 @divide(i32 %x, i32 undef)
  call i32 @divide(i32 %x, i32 poison)
  call i32 @resolved(i32 %x, i32 10)
  call i32 @replaceable(i32 %x, i32 10)
  invoke i32 @divide(i32 %x, i32 10) to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  %last = musttail call i32 @divide(i32 %x, i32 10)
  ret i32 %last
}

; target_clones compiles to an ifunc.
@resolved = ifunc i32 (i32, i32), ptr @resolver
@replaceable = weak alias i32 (i32, i32), ptr @divide
define internal ptr @resolver() {
  ret ptr @divide
}

; CHECK-LABEL: @call_unoptimized(
; CHECK-NEXT: call i32 @divide(i32 %x, i32 10)
define i32 @call_unoptimized(i32 %x) noinline optnone {
  %result = call i32 @divide(i32 %x, i32 10)
  ret i32 %result
}

@fixed = internal constant i32 10
@weak = weak constant i32 10
@preset = externally_initialized constant i32 10
@per_thread = internal thread_local constant i32 10
@absent = extern_weak constant i32

define dso_local i32 @divide_by_pointee(i32 %x, ptr %pointer) noinline {
  %null = icmp eq ptr %pointer, null
  br i1 %null, label %none, label %some
none:
  ret i32 0
some:
  %by = load i32, ptr %pointer
  %quotient = udiv i32 %x, %by
  ret i32 %quotient
}

define dso_local i32 @divide_by_copy(i32 %x, ptr byval(i32) %copy, i32 %index) noinline {
  %place = getelementptr i32, ptr %copy, i32 %index
  store i32 3, ptr %place
  %by = load i32, ptr %copy
  %quotient = udiv i32 %x, %by
  ret i32 %quotient
}

; CHECK-LABEL: @addresses(
; CHECK-NEXT: call i32 @divide_by_pointee.funcspec.{{.*}}(i32 %x, ptr @fixed)
; CHECK-NEXT: call i32 @divide_by_pointee(i32 %x, ptr @per_thread)
; CHECK-NEXT: call i32 @divide_by_pointee(i32 %x, ptr @absent)
; CHECK-NEXT: call i32 @divide_by_copy(i32 %x, ptr byval(i32) @fixed, i32 %x)
define void @addresses(i32 %x) {
  call i32 @divide_by_pointee(i32 %x, ptr @fixed)
  call i32 @divide_by_pointee(i32 %x, ptr @per_thread)
  call i32 @divide_by_pointee(i32 %x, ptr @absent)
  call i32 @divide_by_copy(i32 %x, ptr byval(i32) @fixed, i32 %x)
  ret void
}

; Only what is certain is passed on unguarded. optsize keeps guards out of the caller.
; CHECK-LABEL: @loads(
; CHECK: call i32 @divide.funcspec.{{.*}}(i32 %x, i32 %certain)
; CHECK: call i32 @divide(i32 %x, i32 %replaced)
; CHECK: call i32 @divide(i32 %x, i32 %loaded)
; CHECK: call i32 @divide(i32 %x, i32 %device)
; CHECK: call i32 @divide(i32 %x, i32 %shared)
; CHECK: call i32 @divide(i32 %x, i32 %narrowed)
define void @loads(i32 %x, ptr %memory) optsize {
  store i32 10, ptr %memory
  %certain = load i32, ptr %memory
  call i32 @divide(i32 %x, i32 %certain)
  %replaced = load i32, ptr @weak
  call i32 @divide(i32 %x, i32 %replaced)
  %loaded = load i32, ptr @preset
  call i32 @divide(i32 %x, i32 %loaded)
  store i32 10, ptr %memory
  %device = load volatile i32, ptr %memory
  call i32 @divide(i32 %x, i32 %device)
  store i32 10, ptr %memory
  %shared = load atomic i32, ptr %memory monotonic, align 4
  call i32 @divide(i32 %x, i32 %shared)
  store i8 10, ptr %memory
  %narrowed = load i32, ptr %memory
  call i32 @divide(i32 %x, i32 %narrowed)
  ret void
}
