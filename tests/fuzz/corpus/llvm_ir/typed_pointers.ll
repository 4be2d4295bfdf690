%struct.pair = type { float, i32 }
@table = internal constant [3 x float] [float 1.000000e+00, float 5.000000e-01, float -2.000000e+00], align 4
define dso_local void @ulpscope_user_case(i64 noundef %stride, i64* noundef %in, i64* noundef %out) #0 {
entry:
  %stride.addr = alloca i64, align 8
  %in.addr = alloca i64*, align 8
  %out.addr = alloca i64*, align 8
  %p = alloca %struct.pair, align 4
  %b = alloca float, align 4
  %tmp = alloca %struct.pair, align 4
  store i64 %stride, i64* %stride.addr, align 8
  store i64* %in, i64** %in.addr, align 8
  store i64* %out, i64** %out.addr, align 8
  %0 = bitcast %struct.pair* %p to i8*
  call void @llvm.memset.p0i8.i64(i8* align 4 %0, i8 0, i64 8, i1 false) #5
  %x = getelementptr inbounds %struct.pair, %struct.pair* %p, i32 0, i32 0
  %1 = bitcast float* %x to i8*
  %2 = load i64*, i64** %in.addr, align 8
  %3 = bitcast i64* %2 to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 4 %1, i8* align 8 %3, i64 4, i1 false) #5
  %4 = bitcast float* %b to i8*
  %5 = load i64*, i64** %in.addr, align 8
  %6 = load i64, i64* %stride.addr, align 8
  %add.ptr = getelementptr inbounds i64, i64* %5, i64 %6
  %7 = bitcast i64* %add.ptr to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 4 %4, i8* align 8 %7, i64 4, i1 false) #5
  br label %for.cond
for.cond:                                         ; preds = %for.inc, %entry
  %n = getelementptr inbounds %struct.pair, %struct.pair* %p, i32 0, i32 1
  %8 = load i32, i32* %n, align 4
  %cmp = icmp slt i32 %8, 3
  br i1 %cmp, label %land.rhs, label %land.end
land.rhs:                                         ; preds = %for.cond
  %x1 = getelementptr inbounds %struct.pair, %struct.pair* %p, i32 0, i32 0
  %9 = load float, float* %x1, align 4
  %10 = load float, float* %b, align 4
  %cmp2 = call i1 @llvm.experimental.constrained.fcmp.f32(float %9, float %10, metadata !"une", metadata !"fpexcept.strict") #5
  br label %land.end
land.end:                                         ; preds = %land.rhs, %for.cond
  %11 = phi i1 [ false, %for.cond ], [ %cmp2, %land.rhs ]
  br i1 %11, label %for.body, label %for.end
for.body:                                         ; preds = %land.end
  %12 = bitcast %struct.pair* %p to i64*
  %13 = load i64, i64* %12, align 4
  %call = call i64 @step(i64 %13) #5
  %14 = bitcast %struct.pair* %tmp to i64*
  store i64 %call, i64* %14, align 4
  %15 = bitcast %struct.pair* %p to i8*
  %16 = bitcast %struct.pair* %tmp to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 4 %15, i8* align 4 %16, i64 8, i1 false) #5
  br label %for.inc
for.inc:                                          ; preds = %for.body
  %n3 = getelementptr inbounds %struct.pair, %struct.pair* %p, i32 0, i32 1
  %17 = load i32, i32* %n3, align 4
  %inc = add nsw i32 %17, 1
  store i32 %inc, i32* %n3, align 4
  br label %for.cond, !llvm.loop !6
for.end:                                          ; preds = %land.end
  %18 = load float, float* %b, align 4
  %conv = call i32 @llvm.experimental.constrained.fptosi.i32.f32(float %18, metadata !"fpexcept.strict") #5
  switch i32 %conv, label %sw.default [
    i32 -3, label %sw.bb
  ]
sw.bb:                                            ; preds = %for.end
  %x4 = getelementptr inbounds %struct.pair, %struct.pair* %p, i32 0, i32 0
  %19 = load float, float* %x4, align 4
  %conv5 = call double @llvm.experimental.constrained.fpext.f64.f32(float %19, metadata !"fpexcept.strict") #5
  %div = call double @llvm.experimental.constrained.fdiv.f64(double %conv5, double 3.000000e+00, metadata !"round.dynamic", metadata !"fpexcept.strict") #5
  %call6 = call double @sqrt(double noundef %div) #6
  %conv7 = call float @llvm.experimental.constrained.fptrunc.f32.f64(double %call6, metadata !"round.dynamic", metadata !"fpexcept.strict") #5
  store float %conv7, float* %b, align 4
  br label %sw.epilog
sw.default:                                       ; preds = %for.end
  %n8 = getelementptr inbounds %struct.pair, %struct.pair* %p, i32 0, i32 1
  %20 = load i32, i32* %n8, align 4
  %shl = shl i32 %20, 1
  %conv9 = call float @llvm.experimental.constrained.sitofp.f32.i32(i32 %shl, metadata !"round.dynamic", metadata !"fpexcept.strict") #5
  store float %conv9, float* %b, align 4
  br label %sw.epilog
sw.epilog:                                        ; preds = %sw.default, %sw.bb
  %21 = load i64*, i64** %out.addr, align 8
  store i64 0, i64* %21, align 8
  %22 = load i64*, i64** %out.addr, align 8
  %23 = bitcast i64* %22 to i8*
  %24 = bitcast float* %b to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 8 %23, i8* align 4 %24, i64 4, i1 false) #5
  ret void
}
declare void @llvm.memset.p0i8.i64(i8* nocapture writeonly, i8, i64, i1 immarg) #1
declare void @llvm.memcpy.p0i8.p0i8.i64(i8* noalias nocapture writeonly, i8* noalias nocapture readonly, i64, i1 immarg) #2
declare i1 @llvm.experimental.constrained.fcmp.f32(float, float, metadata, metadata) #3
define internal i64 @step(i64 %p.coerce) #0 {
entry:
  %retval = alloca %struct.pair, align 4
  %p = alloca %struct.pair, align 4
  %0 = bitcast %struct.pair* %p to i64*
  store i64 %p.coerce, i64* %0, align 4
  %n = getelementptr inbounds %struct.pair, %struct.pair* %p, i32 0, i32 1
  %1 = load i32, i32* %n, align 4
  %rem = srem i32 %1, 2
  %tobool = icmp ne i32 %rem, 0
  br i1 %tobool, label %cond.true, label %cond.false
cond.true:                                        ; preds = %entry
  %x = getelementptr inbounds %struct.pair, %struct.pair* %p, i32 0, i32 0
  %2 = load float, float* %x, align 4
  %fneg = fneg float %2
  br label %cond.end
cond.false:                                       ; preds = %entry
  %x1 = getelementptr inbounds %struct.pair, %struct.pair* %p, i32 0, i32 0
  %3 = load float, float* %x1, align 4
  %x2 = getelementptr inbounds %struct.pair, %struct.pair* %p, i32 0, i32 0
  %4 = load float, float* %x2, align 4
  %n3 = getelementptr inbounds %struct.pair, %struct.pair* %p, i32 0, i32 1
  %5 = load i32, i32* %n3, align 4
  %idxprom = sext i32 %5 to i64
  %arrayidx = getelementptr inbounds [3 x float], [3 x float]* @table, i64 0, i64 %idxprom
  %6 = load float, float* %arrayidx, align 4
  %7 = call float @llvm.experimental.constrained.fma.f32(float %3, float %4, float %6, metadata !"round.dynamic", metadata !"fpexcept.strict") #5
  br label %cond.end
cond.end:                                         ; preds = %cond.false, %cond.true
  %cond = phi float [ %fneg, %cond.true ], [ %7, %cond.false ]
  %x4 = getelementptr inbounds %struct.pair, %struct.pair* %p, i32 0, i32 0
  store float %cond, float* %x4, align 4
  %8 = bitcast %struct.pair* %retval to i8*
  %9 = bitcast %struct.pair* %p to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 4 %8, i8* align 4 %9, i64 8, i1 false) #5
  %10 = bitcast %struct.pair* %retval to i64*
  %11 = load i64, i64* %10, align 4
  ret i64 %11
}
declare i32 @llvm.experimental.constrained.fptosi.i32.f32(float, metadata) #3
declare double @sqrt(double noundef) #4
declare double @llvm.experimental.constrained.fpext.f64.f32(float, metadata) #3
declare double @llvm.experimental.constrained.fdiv.f64(double, double, metadata, metadata) #3
declare float @llvm.experimental.constrained.fptrunc.f32.f64(double, metadata, metadata) #3
declare float @llvm.experimental.constrained.sitofp.f32.i32(i32, metadata, metadata) #3
declare float @llvm.experimental.constrained.fma.f32(float, float, float, metadata, metadata) #3
