; Code that must get no counters gets none, and attributes that counters falsify are gone.
; RUN: %opt -passes=funcspec -funcspec-lto=profile-generate=p -S %s | FileCheck %s

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@chosen = ifunc i32 (), ptr @resolver

; CHECK-LABEL: define void @bare()
; CHECK-NEXT: unreachable
define void @bare() naked {
  unreachable
}

; CHECK-LABEL: define void @opted_out()
; CHECK-NEXT: ret void
define void @opted_out() noprofile {
  ret void
}

; CHECK-LABEL: define ptr @resolver()
; CHECK-NEXT: call ptr @picks()
define ptr @resolver() {
  %picked = call ptr @picks()
  ret ptr %picked
}

; CHECK-LABEL: define ptr @picks()
; CHECK-NEXT: ret ptr @pure
define ptr @picks() {
  ret ptr @pure
}

; CHECK: define i32 @pure() {
; CHECK-NEXT: load atomic {{.*}} @funcspec.profile.threads
define i32 @pure() memory(none) speculatable nosync {
  ret i32 1
}

; CHECK-LABEL: define i32 @probed(i32 %n) {
; CHECK-NEXT: %slot = alloca i32
; CHECK: call i32 @pure(){{$}}
define i32 @probed(i32 %n) {
  %result = call i32 @pure() memory(none)
  %slot = alloca i32
  ret i32 %result
}

; CHECK-NOT: define {{[^i].*}} @{{(fs_|funcspec)}}
