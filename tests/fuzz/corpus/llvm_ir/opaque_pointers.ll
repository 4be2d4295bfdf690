%struct.pair = type { float, i32 }
@table = internal constant [3 x float] [float 1.000000e+00, float 5.000000e-01, float -2.000000e+00], align 4
define dso_local void @ulpscope_user_case(i64 noundef %stride, ptr noundef %in, ptr noundef %out) #0 !dbg !10 {
entry:
  %stride.addr = alloca i64, align 8
  %in.addr = alloca ptr, align 8
  %out.addr = alloca ptr, align 8
  %p = alloca %struct.pair, align 4
  %b = alloca float, align 4
  %tmp = alloca %struct.pair, align 4
  store i64 %stride, ptr %stride.addr, align 8
  store ptr %in, ptr %in.addr, align 8
  store ptr %out, ptr %out.addr, align 8
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 8, i1 false) #5, !dbg !13
  %x = getelementptr inbounds %struct.pair, ptr %p, i32 0, i32 0, !dbg !14
  %0 = load ptr, ptr %in.addr, align 8, !dbg !15
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %x, ptr align 8 %0, i64 4, i1 false) #5, !dbg !16
  %1 = load ptr, ptr %in.addr, align 8, !dbg !17
  %2 = load i64, ptr %stride.addr, align 8, !dbg !18
  %add.ptr = getelementptr inbounds i64, ptr %1, i64 %2, !dbg !19
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %b, ptr align 8 %add.ptr, i64 4, i1 false) #5, !dbg !20
  br label %for.cond, !dbg !21
for.cond:                                         ; preds = %for.inc, %entry
  %n = getelementptr inbounds %struct.pair, ptr %p, i32 0, i32 1, !dbg !22
  %3 = load i32, ptr %n, align 4, !dbg !22
  %cmp = icmp slt i32 %3, 3, !dbg !23
  br i1 %cmp, label %land.rhs, label %land.end, !dbg !24
land.rhs:                                         ; preds = %for.cond
  %x1 = getelementptr inbounds %struct.pair, ptr %p, i32 0, i32 0, !dbg !25
  %4 = load float, ptr %x1, align 4, !dbg !25
  %5 = load float, ptr %b, align 4, !dbg !26
  %cmp2 = call i1 @llvm.experimental.constrained.fcmp.f32(float %4, float %5, metadata !"une", metadata !"fpexcept.strict") #5, !dbg !27
  br label %land.end
land.end:                                         ; preds = %land.rhs, %for.cond
  %6 = phi i1 [ false, %for.cond ], [ %cmp2, %land.rhs ], !dbg !28
  br i1 %6, label %for.body, label %for.end, !dbg !21
for.body:                                         ; preds = %land.end
  %7 = load i64, ptr %p, align 4, !dbg !29
  %call = call i64 @step(i64 %7) #5, !dbg !29
  store i64 %call, ptr %tmp, align 4, !dbg !29
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr align 4 %tmp, i64 8, i1 false) #5, !dbg !29
  br label %for.inc, !dbg !30
for.inc:                                          ; preds = %for.body
  %n3 = getelementptr inbounds %struct.pair, ptr %p, i32 0, i32 1, !dbg !31
  %8 = load i32, ptr %n3, align 4, !dbg !32
  %inc = add nsw i32 %8, 1, !dbg !32
  store i32 %inc, ptr %n3, align 4, !dbg !32
  br label %for.cond, !dbg !21, !llvm.loop !33
for.end:                                          ; preds = %land.end
  %9 = load float, ptr %b, align 4, !dbg !36
  %conv = call i32 @llvm.experimental.constrained.fptosi.i32.f32(float %9, metadata !"fpexcept.strict") #5, !dbg !37
  switch i32 %conv, label %sw.default [
    i32 -3, label %sw.bb
  ], !dbg !38
sw.bb:                                            ; preds = %for.end
  %x4 = getelementptr inbounds %struct.pair, ptr %p, i32 0, i32 0, !dbg !39
  %10 = load float, ptr %x4, align 4, !dbg !39
  %conv5 = call double @llvm.experimental.constrained.fpext.f64.f32(float %10, metadata !"fpexcept.strict") #5, !dbg !40
  %div = call double @llvm.experimental.constrained.fdiv.f64(double %conv5, double 3.000000e+00, metadata !"round.dynamic", metadata !"fpexcept.strict") #5, !dbg !41
  %call6 = call double @sqrt(double noundef %div) #6, !dbg !42
  %conv7 = call float @llvm.experimental.constrained.fptrunc.f32.f64(double %call6, metadata !"round.dynamic", metadata !"fpexcept.strict") #5, !dbg !42
  store float %conv7, ptr %b, align 4, !dbg !43
  br label %sw.epilog, !dbg !44
sw.default:                                       ; preds = %for.end
  %n8 = getelementptr inbounds %struct.pair, ptr %p, i32 0, i32 1, !dbg !45
  %11 = load i32, ptr %n8, align 4, !dbg !45
  %shl = shl i32 %11, 1, !dbg !46
  %conv9 = call float @llvm.experimental.constrained.sitofp.f32.i32(i32 %shl, metadata !"round.dynamic", metadata !"fpexcept.strict") #5, !dbg !47
  store float %conv9, ptr %b, align 4, !dbg !48
  br label %sw.epilog, !dbg !49
sw.epilog:                                        ; preds = %sw.default, %sw.bb
  %12 = load ptr, ptr %out.addr, align 8, !dbg !50
  store i64 0, ptr %12, align 8, !dbg !51
  %13 = load ptr, ptr %out.addr, align 8, !dbg !52
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %13, ptr align 4 %b, i64 4, i1 false) #5, !dbg !53
  ret void, !dbg !54
}
declare void @llvm.memset.p0.i64(ptr nocapture writeonly, i8, i64, i1 immarg) #1
declare void @llvm.memcpy.p0.p0.i64(ptr noalias nocapture writeonly, ptr noalias nocapture readonly, i64, i1 immarg) #2
declare i1 @llvm.experimental.constrained.fcmp.f32(float, float, metadata, metadata) #3
define internal i64 @step(i64 %p.coerce) #0 !dbg !55 {
entry:
  %retval = alloca %struct.pair, align 4
  %p = alloca %struct.pair, align 4
  store i64 %p.coerce, ptr %p, align 4
  %n = getelementptr inbounds %struct.pair, ptr %p, i32 0, i32 1, !dbg !56
  %0 = load i32, ptr %n, align 4, !dbg !56
  %rem = srem i32 %0, 2, !dbg !57
  %tobool = icmp ne i32 %rem, 0, !dbg !57
  br i1 %tobool, label %cond.true, label %cond.false, !dbg !58
cond.true:                                        ; preds = %entry
  %x = getelementptr inbounds %struct.pair, ptr %p, i32 0, i32 0, !dbg !59
  %1 = load float, ptr %x, align 4, !dbg !59
  %fneg = fneg float %1, !dbg !60
  br label %cond.end, !dbg !58
cond.false:                                       ; preds = %entry
  %x1 = getelementptr inbounds %struct.pair, ptr %p, i32 0, i32 0, !dbg !61
  %2 = load float, ptr %x1, align 4, !dbg !61
  %x2 = getelementptr inbounds %struct.pair, ptr %p, i32 0, i32 0, !dbg !62
  %3 = load float, ptr %x2, align 4, !dbg !62
  %n3 = getelementptr inbounds %struct.pair, ptr %p, i32 0, i32 1, !dbg !63
  %4 = load i32, ptr %n3, align 4, !dbg !63
  %idxprom = sext i32 %4 to i64, !dbg !64
  %arrayidx = getelementptr inbounds [3 x float], ptr @table, i64 0, i64 %idxprom, !dbg !64
  %5 = load float, ptr %arrayidx, align 4, !dbg !64
  %6 = call float @llvm.experimental.constrained.fma.f32(float %2, float %3, float %5, metadata !"round.dynamic", metadata !"fpexcept.strict") #5, !dbg !65
  br label %cond.end, !dbg !58
cond.end:                                         ; preds = %cond.false, %cond.true
  %cond = phi float [ %fneg, %cond.true ], [ %6, %cond.false ], !dbg !58
  %x4 = getelementptr inbounds %struct.pair, ptr %p, i32 0, i32 0, !dbg !66
  store float %cond, ptr %x4, align 4, !dbg !67
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %retval, ptr align 4 %p, i64 8, i1 false) #5, !dbg !68
  %7 = load i64, ptr %retval, align 4, !dbg !69
  ret i64 %7, !dbg !69
}
declare i32 @llvm.experimental.constrained.fptosi.i32.f32(float, metadata) #3
declare double @sqrt(double noundef) #4
declare double @llvm.experimental.constrained.fpext.f64.f32(float, metadata) #3
declare double @llvm.experimental.constrained.fdiv.f64(double, double, metadata, metadata) #3
declare float @llvm.experimental.constrained.fptrunc.f32.f64(double, metadata, metadata) #3
declare float @llvm.experimental.constrained.sitofp.f32.i32(i32, metadata, metadata) #3
declare float @llvm.experimental.constrained.fma.f32(float, float, float, metadata, metadata) #3
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}
!llvm.ident = !{!9}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "Debian clang version 19.1.7 (3~deb12u1)", isOptimized: false, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "a.c", directory: ".", checksumkind: CSK_MD5, checksum: "06164e7ed6618400df7b398b89e2536f")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 7, !"frame-pointer", i32 2}
!9 = !{!"Debian clang version 19.1.7 (3~deb12u1)"}
!10 = distinct !DISubprogram(name: "ulpscope_user_case", scope: !1, file: !1, line: 5, type: !11, scopeLine: 5, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DISubroutineType(types: !12)
!12 = !{}
!13 = !DILocation(line: 6, column: 15, scope: !10)
!14 = !DILocation(line: 7, column: 13, scope: !10)
!15 = !DILocation(line: 7, column: 16, scope: !10)
!16 = !DILocation(line: 7, column: 3, scope: !10)
!17 = !DILocation(line: 7, column: 35, scope: !10)
!18 = !DILocation(line: 7, column: 40, scope: !10)
!19 = !DILocation(line: 7, column: 38, scope: !10)
!20 = !DILocation(line: 7, column: 24, scope: !10)
!21 = !DILocation(line: 8, column: 3, scope: !10)
!22 = !DILocation(line: 8, column: 12, scope: !10)
!23 = !DILocation(line: 8, column: 14, scope: !10)
!24 = !DILocation(line: 8, column: 18, scope: !10)
!25 = !DILocation(line: 8, column: 23, scope: !10)
!26 = !DILocation(line: 8, column: 28, scope: !10)
!27 = !DILocation(line: 8, column: 25, scope: !10)
!28 = !DILocation(line: 0, scope: !10)
!29 = !DILocation(line: 8, column: 42, scope: !10)
!30 = !DILocation(line: 8, column: 38, scope: !10)
!31 = !DILocation(line: 8, column: 35, scope: !10)
!32 = !DILocation(line: 8, column: 31, scope: !10)
!33 = distinct !{!33, !21, !34, !35}
!34 = !DILocation(line: 8, column: 48, scope: !10)
!35 = !{!"llvm.loop.mustprogress"}
!36 = !DILocation(line: 9, column: 16, scope: !10)
!37 = !DILocation(line: 9, column: 11, scope: !10)
!38 = !DILocation(line: 9, column: 3, scope: !10)
!39 = !DILocation(line: 9, column: 41, scope: !10)
!40 = !DILocation(line: 9, column: 39, scope: !10)
!41 = !DILocation(line: 9, column: 43, scope: !10)
!42 = !DILocation(line: 9, column: 34, scope: !10)
!43 = !DILocation(line: 9, column: 32, scope: !10)
!44 = !DILocation(line: 9, column: 51, scope: !10)
!45 = !DILocation(line: 9, column: 73, scope: !10)
!46 = !DILocation(line: 9, column: 75, scope: !10)
!47 = !DILocation(line: 9, column: 71, scope: !10)
!48 = !DILocation(line: 9, column: 69, scope: !10)
!49 = !DILocation(line: 9, column: 81, scope: !10)
!50 = !DILocation(line: 10, column: 4, scope: !10)
!51 = !DILocation(line: 10, column: 8, scope: !10)
!52 = !DILocation(line: 10, column: 20, scope: !10)
!53 = !DILocation(line: 10, column: 13, scope: !10)
!54 = !DILocation(line: 11, column: 1, scope: !10)
!55 = distinct !DISubprogram(name: "step", scope: !1, file: !1, line: 4, type: !11, scopeLine: 4, flags: DIFlagPrototyped, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, unit: !0)
!56 = !DILocation(line: 4, column: 50, scope: !55)
!57 = !DILocation(line: 4, column: 52, scope: !55)
!58 = !DILocation(line: 4, column: 48, scope: !55)
!59 = !DILocation(line: 4, column: 61, scope: !55)
!60 = !DILocation(line: 4, column: 58, scope: !55)
!61 = !DILocation(line: 4, column: 72, scope: !55)
!62 = !DILocation(line: 4, column: 77, scope: !55)
!63 = !DILocation(line: 4, column: 88, scope: !55)
!64 = !DILocation(line: 4, column: 80, scope: !55)
!65 = !DILocation(line: 4, column: 65, scope: !55)
!66 = !DILocation(line: 4, column: 44, scope: !55)
!67 = !DILocation(line: 4, column: 46, scope: !55)
!68 = !DILocation(line: 4, column: 100, scope: !55)
!69 = !DILocation(line: 4, column: 93, scope: !55)
