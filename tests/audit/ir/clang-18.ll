; ModuleID = 'spellings.h'
source_filename = "spellings.h"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-conda-linux-gnu"

%struct.Large = type { [3 x double] }

@doubles = dso_local constant [9 x double] [double 0x400921FB54442D18, double -0.000000e+00, double 9.999880e-321, double 1.000000e-01, double 0x7FF0000000000000, double 0xFFF0000000000000, double 0x7FF8000000000000, double 0x7FF8000000000123, double 0xFFF0000000000045], align 16, !dbg !0
@floats = dso_local constant [8 x float] [float 0x3FB99999A0000000, float 0x36A0000000000000, float 0x47EFFFFFE0000000, float 0x4170000000000000, float 0xFFF8000000000000, float 0x7FF8002460000000, float 0x7FF00008A0000000, float 0x7FF0000000000000], align 16, !dbg !7
@sevens = dso_local constant <4 x i32> <i32 7, i32 7, i32 7, i32 7>, align 16, !dbg !14
@text = dso_local constant [6 x i8] c"a\\b\0A\22\00", align 1, !dbg !22
@extended = dso_local constant x86_fp80 0xK4000C90FDAA22168C235, align 16, !dbg !29
@quadruple = dso_local constant fp128 0xL999A0000000000003FFB999999999999, align 16, !dbg !33

; Function Attrs: mustprogress noinline nounwind optnone strictfp uwtable
define dso_local double @first_of(ptr noundef byval(%struct.Large) align 8 %large) #0 !dbg !49 {
entry:
  call void @llvm.dbg.declare(metadata ptr %large, metadata !59, metadata !DIExpression()), !dbg !60
  %parts = getelementptr inbounds %struct.Large, ptr %large, i32 0, i32 0, !dbg !61
  %arrayidx = getelementptr inbounds [3 x double], ptr %parts, i64 0, i64 0, !dbg !62
  %0 = load double, ptr %arrayidx, align 8, !dbg !62
  ret double %0, !dbg !63
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare void @llvm.dbg.declare(metadata, metadata, metadata) #1

; Function Attrs: mustprogress noinline nounwind optnone strictfp uwtable
define dso_local double @circle(double noundef %x, float noundef %y, i32 noundef %n) #0 !dbg !64 {
entry:
  %retval = alloca double, align 8
  %x.addr = alloca double, align 8
  %y.addr = alloca float, align 4
  %n.addr = alloca i32, align 4
  %large = alloca %struct.Large, align 8
  %agg.tmp = alloca %struct.Large, align 8
  store double %x, ptr %x.addr, align 8
  call void @llvm.dbg.declare(metadata ptr %x.addr, metadata !68, metadata !DIExpression()), !dbg !69
  store float %y, ptr %y.addr, align 4
  call void @llvm.dbg.declare(metadata ptr %y.addr, metadata !70, metadata !DIExpression()), !dbg !71
  store i32 %n, ptr %n.addr, align 4
  call void @llvm.dbg.declare(metadata ptr %n.addr, metadata !72, metadata !DIExpression()), !dbg !73
  %0 = load double, ptr %x.addr, align 8, !dbg !74
  %1 = call i1 @llvm.is.fpclass.f64(double %0, i32 3) #4, !dbg !76
  %2 = zext i1 %1 to i32, !dbg !76
  %cmp = icmp ne i32 %2, 0, !dbg !77
  br i1 %cmp, label %if.then, label %lor.lhs.false, !dbg !78

lor.lhs.false:                                    ; preds = %entry
  %3 = load i32, ptr %n.addr, align 4, !dbg !79
  %cmp1 = icmp ugt i32 %3, 3, !dbg !80
  br i1 %cmp1, label %if.then, label %if.end, !dbg !81

if.then:                                          ; preds = %lor.lhs.false, %entry
  store double 0xFFF0000000000000, ptr %retval, align 8, !dbg !82
  br label %return, !dbg !82

if.end:                                           ; preds = %lor.lhs.false
  call void @llvm.dbg.declare(metadata ptr %large, metadata !84, metadata !DIExpression()), !dbg !86
  %parts = getelementptr inbounds %struct.Large, ptr %large, i32 0, i32 0, !dbg !87
  %arrayinit.begin = getelementptr inbounds [3 x double], ptr %parts, i64 0, i64 0, !dbg !88
  %4 = load double, ptr %x.addr, align 8, !dbg !89
  %mul = call double @llvm.experimental.constrained.fmul.f64(double %4, double 0x400921FB54442D18, metadata !"round.dynamic", metadata !"fpexcept.strict") #4, !dbg !90
  store double %mul, ptr %arrayinit.begin, align 8, !dbg !88
  %arrayinit.element = getelementptr inbounds double, ptr %arrayinit.begin, i64 1, !dbg !88
  %5 = load double, ptr getelementptr inbounds ([9 x double], ptr @doubles, i64 0, i64 3), align 8, !dbg !91
  store double %5, ptr %arrayinit.element, align 8, !dbg !88
  %arrayinit.element2 = getelementptr inbounds double, ptr %arrayinit.element, i64 1, !dbg !88
  %6 = load i32, ptr %n.addr, align 4, !dbg !92
  %idxprom = zext i32 %6 to i64, !dbg !93
  %arrayidx = getelementptr inbounds [9 x double], ptr @doubles, i64 0, i64 %idxprom, !dbg !93
  %7 = load double, ptr %arrayidx, align 8, !dbg !93
  store double %7, ptr %arrayinit.element2, align 8, !dbg !88
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %agg.tmp, ptr align 8 %large, i64 24, i1 false) #4, !dbg !94
  %call = call double @first_of(ptr noundef byval(%struct.Large) align 8 %agg.tmp) #4, !dbg !95
  %8 = load float, ptr %y.addr, align 4, !dbg !96
  %mul3 = call float @llvm.experimental.constrained.fmul.f32(float %8, float 0x3FB99999A0000000, metadata !"round.dynamic", metadata !"fpexcept.strict") #4, !dbg !97
  %conv = call double @llvm.experimental.constrained.fpext.f64.f32(float %mul3, metadata !"fpexcept.strict") #4, !dbg !96
  %add = call double @llvm.experimental.constrained.fadd.f64(double %call, double %conv, metadata !"round.dynamic", metadata !"fpexcept.strict") #4, !dbg !98
  store double %add, ptr %retval, align 8, !dbg !99
  br label %return, !dbg !99

return:                                           ; preds = %if.end, %if.then
  %9 = load double, ptr %retval, align 8, !dbg !100
  ret double %9, !dbg !100
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.is.fpclass.f64(double, i32 immarg) #1

; Function Attrs: nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite)
declare double @llvm.experimental.constrained.fmul.f64(double, double, metadata, metadata) #2

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias nocapture writeonly, ptr noalias nocapture readonly, i64, i1 immarg) #3

; Function Attrs: nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite)
declare float @llvm.experimental.constrained.fmul.f32(float, float, metadata, metadata) #2

; Function Attrs: nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite)
declare double @llvm.experimental.constrained.fpext.f64.f32(float, metadata) #2

; Function Attrs: nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite)
declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata, metadata) #2

attributes #0 = { mustprogress noinline nounwind optnone strictfp uwtable "frame-pointer"="all" "min-legal-vector-width"="0" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite) }
attributes #3 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { strictfp }

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!41, !42, !43, !44, !45, !46, !47}
!llvm.ident = !{!48}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "doubles", scope: !2, file: !3, line: 13, type: !37, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus_14, file: !3, producer: "clang version 18.1.8 (https://github.com/conda-forge/clangdev-feedstock 3c15221e001c9fe87fcc807876aa06d599616b01)", isOptimized: false, runtimeVersion: 0, emissionKind: FullDebug, retainedTypes: !4, globals: !6, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "spellings.h", directory: ".", checksumkind: CSK_MD5, checksum: "581a0fb4dd0f66d5a5dadcee4049b664")
!4 = !{!5}
!5 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!6 = !{!0, !7, !14, !22, !29, !33}
!7 = !DIGlobalVariableExpression(var: !8, expr: !DIExpression())
!8 = distinct !DIGlobalVariable(name: "floats", scope: !2, file: !3, line: 22, type: !9, isLocal: false, isDefinition: true)
!9 = !DICompositeType(tag: DW_TAG_array_type, baseType: !10, size: 256, elements: !12)
!10 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !11)
!11 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!12 = !{!13}
!13 = !DISubrange(count: 8)
!14 = !DIGlobalVariableExpression(var: !15, expr: !DIExpression())
!15 = distinct !DIGlobalVariable(name: "sevens", scope: !2, file: !3, line: 30, type: !16, isLocal: false, isDefinition: true)
!16 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !17)
!17 = !DIDerivedType(tag: DW_TAG_typedef, name: "FourInts", file: !3, line: 11, baseType: !18)
!18 = !DICompositeType(tag: DW_TAG_array_type, baseType: !19, size: 128, flags: DIFlagVector, elements: !20)
!19 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!20 = !{!21}
!21 = !DISubrange(count: 4)
!22 = !DIGlobalVariableExpression(var: !23, expr: !DIExpression())
!23 = distinct !DIGlobalVariable(name: "text", scope: !2, file: !3, line: 31, type: !24, isLocal: false, isDefinition: true)
!24 = !DICompositeType(tag: DW_TAG_array_type, baseType: !25, size: 48, elements: !27)
!25 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !26)
!26 = !DIBasicType(name: "char", size: 8, encoding: DW_ATE_signed_char)
!27 = !{!28}
!28 = !DISubrange(count: 6)
!29 = !DIGlobalVariableExpression(var: !30, expr: !DIExpression())
!30 = distinct !DIGlobalVariable(name: "extended", scope: !2, file: !3, line: 33, type: !31, isLocal: false, isDefinition: true)
!31 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !32)
!32 = !DIBasicType(name: "long double", size: 128, encoding: DW_ATE_float)
!33 = !DIGlobalVariableExpression(var: !34, expr: !DIExpression())
!34 = distinct !DIGlobalVariable(name: "quadruple", scope: !2, file: !3, line: 34, type: !35, isLocal: false, isDefinition: true)
!35 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !36)
!36 = !DIBasicType(name: "__float128", size: 128, encoding: DW_ATE_float)
!37 = !DICompositeType(tag: DW_TAG_array_type, baseType: !38, size: 576, elements: !39)
!38 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !5)
!39 = !{!40}
!40 = !DISubrange(count: 9)
!41 = !{i32 7, !"Dwarf Version", i32 5}
!42 = !{i32 2, !"Debug Info Version", i32 3}
!43 = !{i32 1, !"wchar_size", i32 4}
!44 = !{i32 8, !"PIC Level", i32 2}
!45 = !{i32 7, !"PIE Level", i32 2}
!46 = !{i32 7, !"uwtable", i32 2}
!47 = !{i32 7, !"frame-pointer", i32 2}
!48 = !{!"clang version 18.1.8 (https://github.com/conda-forge/clangdev-feedstock 3c15221e001c9fe87fcc807876aa06d599616b01)"}
!49 = distinct !DISubprogram(name: "first_of", scope: !3, file: !3, line: 41, type: !50, scopeLine: 41, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !2, retainedNodes: !58)
!50 = !DISubroutineType(types: !51)
!51 = !{!5, !52}
!52 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Large", file: !3, line: 37, size: 192, flags: DIFlagTypePassByValue, elements: !53, identifier: "_ZTS5Large")
!53 = !{!54}
!54 = !DIDerivedType(tag: DW_TAG_member, name: "parts", scope: !52, file: !3, line: 38, baseType: !55, size: 192)
!55 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, size: 192, elements: !56)
!56 = !{!57}
!57 = !DISubrange(count: 3)
!58 = !{}
!59 = !DILocalVariable(name: "large", arg: 1, scope: !49, file: !3, line: 41, type: !52)
!60 = !DILocation(line: 41, column: 32, scope: !49)
!61 = !DILocation(line: 41, column: 54, scope: !49)
!62 = !DILocation(line: 41, column: 48, scope: !49)
!63 = !DILocation(line: 41, column: 41, scope: !49)
!64 = distinct !DISubprogram(name: "circle", scope: !3, file: !3, line: 43, type: !65, scopeLine: 43, flags: DIFlagPrototyped, spFlags: DISPFlagDefinition, unit: !2, retainedNodes: !58)
!65 = !DISubroutineType(types: !66)
!66 = !{!5, !5, !11, !67}
!67 = !DIBasicType(name: "unsigned int", size: 32, encoding: DW_ATE_unsigned)
!68 = !DILocalVariable(name: "x", arg: 1, scope: !64, file: !3, line: 43, type: !5)
!69 = !DILocation(line: 43, column: 31, scope: !64)
!70 = !DILocalVariable(name: "y", arg: 2, scope: !64, file: !3, line: 43, type: !11)
!71 = !DILocation(line: 43, column: 40, scope: !64)
!72 = !DILocalVariable(name: "n", arg: 3, scope: !64, file: !3, line: 43, type: !67)
!73 = !DILocation(line: 43, column: 52, scope: !64)
!74 = !DILocation(line: 44, column: 23, scope: !75)
!75 = distinct !DILexicalBlock(scope: !64, file: !3, line: 44, column: 7)
!76 = !DILocation(line: 44, column: 7, scope: !75)
!77 = !DILocation(line: 44, column: 26, scope: !75)
!78 = !DILocation(line: 44, column: 31, scope: !75)
!79 = !DILocation(line: 44, column: 34, scope: !75)
!80 = !DILocation(line: 44, column: 36, scope: !75)
!81 = !DILocation(line: 44, column: 7, scope: !64)
!82 = !DILocation(line: 45, column: 5, scope: !83)
!83 = distinct !DILexicalBlock(scope: !75, file: !3, line: 44, column: 41)
!84 = !DILocalVariable(name: "large", scope: !64, file: !3, line: 47, type: !85)
!85 = !DIDerivedType(tag: DW_TAG_const_type, baseType: !52)
!86 = !DILocation(line: 47, column: 15, scope: !64)
!87 = !DILocation(line: 47, column: 23, scope: !64)
!88 = !DILocation(line: 47, column: 24, scope: !64)
!89 = !DILocation(line: 47, column: 25, scope: !64)
!90 = !DILocation(line: 47, column: 27, scope: !64)
!91 = !DILocation(line: 47, column: 53, scope: !64)
!92 = !DILocation(line: 47, column: 73, scope: !64)
!93 = !DILocation(line: 47, column: 65, scope: !64)
!94 = !DILocation(line: 48, column: 19, scope: !64)
!95 = !DILocation(line: 48, column: 10, scope: !64)
!96 = !DILocation(line: 48, column: 48, scope: !64)
!97 = !DILocation(line: 48, column: 50, scope: !64)
!98 = !DILocation(line: 48, column: 26, scope: !64)
!99 = !DILocation(line: 48, column: 3, scope: !64)
!100 = !DILocation(line: 49, column: 1, scope: !64)
